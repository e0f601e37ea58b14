/* `build.rs` says why. */
#ifdef __SSE__
#include <xmmintrin.h>
#undef _mm_rcp_ps
#define _mm_rcp_ps(x) _mm_div_ps(_mm_set1_ps(1.0f), (x))
#include "psy.c"
#endif
