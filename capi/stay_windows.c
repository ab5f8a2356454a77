// Go's runtime cannot be unloaded, so the module that holds it stays, whoever calls FreeLibrary.
#include <windows.h>

__attribute__((constructor)) static void stay(void) {
	static HMODULE self;
	GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN, (const wchar_t *)&self, &self);
}
