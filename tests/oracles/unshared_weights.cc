// Preloaded into MindSpore Lite's wheel. That is a build for servers, which shares packed weights
// between models and so mixes up dequantised ones. This shares none, as on a device.
#include <cstdlib>

// mindspore::lite::PackWeightManager::GetPackData(const void*, size_t, bool*)
void* fresh_memory(void*, const void*, size_t, bool*) asm(
    "_ZN9mindspore4lite17PackWeightManager11GetPackDataEPKvmPb");

void* fresh_memory(void*, const void*, size_t size, bool* is_filled) {
  *is_filled = false;
  void* memory = nullptr;
  return posix_memalign(&memory, 64, size) ? nullptr : memory;
}
