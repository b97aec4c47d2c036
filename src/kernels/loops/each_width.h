/* Includes the file that LOOPS names once for each width of element, with KEY and UNSIGNED as the integers of
 * that width, and OF_WIDTH to give a function a name of its own. Compilers choose narrow lanes only for
 * narrow types. */

#define KEY int8_t
#define UNSIGNED uint8_t
#define OF_WIDTH(name) name##_x8
#include LOOPS
#undef KEY
#undef UNSIGNED
#undef OF_WIDTH

#define KEY int16_t
#define UNSIGNED uint16_t
#define OF_WIDTH(name) name##_x16
#include LOOPS
#undef KEY
#undef UNSIGNED
#undef OF_WIDTH

#define KEY int32_t
#define UNSIGNED uint32_t
#define OF_WIDTH(name) name##_x32
#include LOOPS
#undef KEY
#undef UNSIGNED
#undef OF_WIDTH

#define KEY int64_t
#define UNSIGNED uint64_t
#define OF_WIDTH(name) name##_x64
#include LOOPS
#undef KEY
#undef UNSIGNED
#undef OF_WIDTH

#undef LOOPS
