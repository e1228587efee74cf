/* With an audit module, the loader sizes static TLS before it has seen the program's libraries, so
 * one such as jemalloc or TSan finds no room, and the program exits 127. */
#pragma once

/* Asks for the room in GLIBC_TUNABLES, unless that asks for enough. */
void reserve_static_tls(const char *program);
