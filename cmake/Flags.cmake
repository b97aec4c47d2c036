set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_definitions($<$<COMPILE_LANGUAGE:C>:_GNU_SOURCE>)
# Fused multiply-adds would make results depend on the ISA. errno would keep sqrt from being one instruction.
add_compile_options(-ffp-contract=off -fno-math-errno)
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers
  "$<$<COMPILE_LANGUAGE:C>:-Wpedantic;-Wshadow;-Wconversion;-Wvla;-Wstrict-prototypes;-Wmissing-prototypes>")
if(OPSMITH_WERROR)
  add_compile_options(-Werror)
endif()
# A request to vectorise a loop is a hint, and clang would warn wherever it cannot follow one.
add_compile_options($<$<COMPILE_LANG_AND_ID:C,Clang>:-Wno-pass-failed>)

if(OPSMITH_SANITIZE)
  add_compile_options(-fsanitize=${OPSMITH_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${OPSMITH_SANITIZE})
endif()
