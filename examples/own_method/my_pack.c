#include "my_pack.h"

#include <string.h>

char* my_pack(char* buffer, const void* array, size_t bytes) {
  memcpy(buffer, array, bytes);
  return buffer + bytes;
}

const char* my_unpack(const char* buffer, void* array, size_t bytes) {
  memcpy(array, buffer, bytes);
  return buffer + bytes;
}
