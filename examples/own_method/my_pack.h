/* Stands for code from your application. */
#ifndef MY_PACK_H
#define MY_PACK_H

#include <stddef.h>

/* Each copies one array, and returns the place in the buffer after it. */
char* my_pack(char* buffer, const void* array, size_t bytes);
const char* my_unpack(const char* buffer, void* array, size_t bytes);

#endif
