# The package builds libraries that its Python side never loads. Unoptimised, they take minutes less.
cmake_language(DEFER CALL target_compile_options llama-common PRIVATE -O0)
cmake_language(DEFER CALL target_compile_options cpp-httplib PRIVATE -O0)
