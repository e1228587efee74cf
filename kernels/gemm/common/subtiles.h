#pragma once

/* The values of k in one instruction, by the size of A's and B's elements. */
#define SUBTILE_STEP(bytes, complex) ((bytes) == 2 ? 16 : (complex) ? 4 : 8)
