/* How Carom's Lua differs from the standard one. Each of Lua's source files includes this, by way of LUA_USER_H. */

#ifndef CAROM_LUA_CONFIG_H
#define CAROM_LUA_CONFIG_H

#include <math.h>

/* Lua seeds its string hashes from the clock and from addresses. They decide which border `#` finds among holes. */
#define luai_makeseed(L) 0x5eedu

/* The last bit of the C library's `pow` depends on the system and the processor. */
double carom_pow(double base, double exponent);
#define luai_numpow(L, a, b) ((void)L, (b) == 2 ? (a) * (a) : carom_pow(a, b))

/* So does the sign of a NaN, which would be printed. */
#undef l_sprintf
#define l_sprintf(text, size, format, value) \
  ((value) != (value) ? snprintf(text, size, format, fabs(NAN)) : snprintf(text, size, format, value))

/* No hook runs while a pattern is matched. Each step of the matcher checks its depth with this macro, and so does
   every other place in that file where an error may be raised. */
#if defined(lstrlib_c)
void carom_poll_pattern(void);
#undef l_unlikely
#define l_unlikely(condition) (carom_poll_pattern(), luai_unlikely(condition))
#endif

/* Where no signal can set a hook, the interpreter asks on every 256th jump or call. A standing hook would halve its speed.
   It counts in `hookcount`, which is free while no hook is set. */
#if defined(lvm_c) && (defined(_WIN32) || defined(__EMSCRIPTEN__))
#include "ldo.h"
#include "lopcodes.h"
void carom_poll(void);
#define CAROM_POLL (luai_unlikely(--L->hookcount < 0) ? (L->hookcount = 256, carom_poll()) : (void)0)
#undef GETARG_sJ
#define GETARG_sJ(i) (CAROM_POLL, getarg(i, POS_sJ, SIZE_sJ) - OFFSET_sJ)
#undef GETARG_Bx
#define GETARG_Bx(i) (CAROM_POLL, getarg(i, POS_Bx, SIZE_Bx))
#define luaD_precall(...) (CAROM_POLL, luaD_precall(__VA_ARGS__))
#define luaD_pretailcall(...) (CAROM_POLL, luaD_pretailcall(__VA_ARGS__))
#endif

#endif
