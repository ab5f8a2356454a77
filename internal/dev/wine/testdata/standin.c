// Stands in for four things that Windows has and Wine 8 lacks, so that the programs under test need no change.
// It is built as bcryptprimitives.dll, which every Go runtime loads as it starts.
#include <winsock2.h>

#include <afunix.h>
#include <ntsecapi.h>
#include <stdio.h>
#include <string.h>
#include <vulkan/vulkan_core.h>

// 1. The source of random numbers.

__declspec(dllexport) BOOL WINAPI ProcessPrng(BYTE *bytes, SIZE_T count) { return RtlGenRandom(bytes, (ULONG)count); }

// 2. Unix sockets. Each is a TCP socket on loopback, and its path is a plain file that holds the port.

static SOCKET WINAPI new_socket(int family, int type, int protocol, WSAPROTOCOL_INFOW *info, GROUP group, DWORD flags) {
	return WSASocketW(family == AF_UNIX ? AF_INET : family, type, protocol, info, group, flags);
}

static struct sockaddr_in loopback(void) {
	return (struct sockaddr_in){.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
}

static FILE *open_path(const struct sockaddr *address, const wchar_t *mode) {
	wchar_t path[UNIX_PATH_MAX];
	return MultiByteToWideChar(CP_UTF8, 0, ((const SOCKADDR_UN *)address)->sun_path, -1, path, UNIX_PATH_MAX) ? _wfopen(path, mode) : NULL;
}

static int fail(int error) {
	WSASetLastError(error);
	return SOCKET_ERROR;
}

// Go asks a listener for its path once, just after it has bound it. Handles are multiples of 4.
static SOCKADDR_UN bound[4096];
static SOCKADDR_UN *path_of(SOCKET s) { return &bound[s / 4 % ARRAYSIZE(bound)]; }

static int WINAPI bind_socket(SOCKET s, const struct sockaddr *address, int size) {
	if (address->sa_family != AF_UNIX) return bind(s, address, size);
	FILE *file = open_path(address, L"rb");
	if (file) return fclose(file), fail(WSAEADDRINUSE);
	struct sockaddr_in local = loopback();
	int length = sizeof local;
	if (bind(s, (struct sockaddr *)&local, length) || getsockname(s, (struct sockaddr *)&local, &length)) return SOCKET_ERROR;
	if (!(file = open_path(address, L"wb"))) return fail(WSAENETDOWN);
	fwrite(&local.sin_port, sizeof local.sin_port, 1, file);
	fclose(file);
	memcpy(path_of(s), address, size);
	return 0;
}

static int WINAPI socket_name(SOCKET s, struct sockaddr *address, int *size) {
	if (path_of(s)->sun_family != AF_UNIX) return getsockname(s, address, size);
	memcpy(address, path_of(s), *size = sizeof(SOCKADDR_UN));
	*path_of(s) = (SOCKADDR_UN){0};
	return 0;
}

static int WINAPI connect_socket(SOCKET s, const struct sockaddr *address, int size) {
	if (address->sa_family != AF_UNIX) return connect(s, address, size);
	struct sockaddr_in remote = loopback();
	FILE *file = open_path(address, L"rb");
	if (!file) return fail(WSAECONNREFUSED);
	BOOL is_socket = fread(&remote.sin_port, sizeof remote.sin_port, 1, file) == 1 && fgetc(file) == EOF;
	fclose(file);
	return is_socket ? connect(s, (struct sockaddr *)&remote, sizeof remote) : fail(WSAECONNREFUSED);
}

// 3. Vulkan's validation layer. Wine shows no layers, but the one on the Linux side is on, and its messages get through.

static PFN_vkGetInstanceProcAddr wine_vulkan;

static VkResult VKAPI_CALL list_layers(uint32_t *count, VkLayerProperties *layers) {
	if (layers && *count == 0) return VK_INCOMPLETE;
	if (layers) *layers = (VkLayerProperties){.layerName = "VK_LAYER_KHRONOS_validation", .specVersion = VK_HEADER_VERSION_COMPLETE};
	*count = 1;
	return VK_SUCCESS;
}

static VkResult VKAPI_CALL create_instance(const VkInstanceCreateInfo *asked, const VkAllocationCallbacks *allocator, VkInstance *instance) {
	VkInstanceCreateInfo info = *asked;
	info.enabledLayerCount = 0;
	return ((PFN_vkCreateInstance)wine_vulkan(NULL, "vkCreateInstance"))(&info, allocator, instance);
}

static PFN_vkVoidFunction VKAPI_CALL find_vulkan(VkInstance instance, const char *name) {
	if (!strcmp(name, "vkEnumerateInstanceLayerProperties")) return (PFN_vkVoidFunction)list_layers;
	if (!strcmp(name, "vkCreateInstance")) return (PFN_vkVoidFunction)create_instance;
	return wine_vulkan(instance, name);
}

// 4. Deleting a file as POSIX does. Go falls back on the old way, as on FAT, but only after the refusal that Windows would give.

static LONG(WINAPI *wine_set_information)(HANDLE, void *, void *, ULONG, int);

static LONG WINAPI set_information(HANDLE file, void *status, void *information, ULONG size, int kind) {
	const LONG not_implemented = (LONG)0xC0000002, invalid_info_class = (LONG)0xC0000003;
	LONG result = wine_set_information(file, status, information, size, kind);
	return result == not_implemented ? invalid_info_class : result;
}

// Go and resmgr find all of those functions by GetProcAddress, so that is the one import to replace.

static void *WINAPI find(HMODULE module, const char *name) {
	void *real = (void *)GetProcAddress(module, name);
	if (!real || IS_INTRESOURCE(name)) return real;
	if (!strcmp(name, "WSASocketW")) return (void *)new_socket;
	if (!strcmp(name, "bind")) return (void *)bind_socket;
	if (!strcmp(name, "getsockname")) return (void *)socket_name;
	if (!strcmp(name, "connect")) return (void *)connect_socket;
	if (!strcmp(name, "vkGetInstanceProcAddr")) return wine_vulkan = real, (void *)find_vulkan;
	if (!strcmp(name, "NtSetInformationFile")) return wine_set_information = real, (void *)set_information;
	return real;
}

static void replace_import(HMODULE module) {
	if (!module) return;
	char *base = (char *)module;
	IMAGE_NT_HEADERS *headers = (IMAGE_NT_HEADERS *)(base + ((IMAGE_DOS_HEADER *)base)->e_lfanew);
	DWORD imports = headers->OptionalHeader.DataDirectory[IMAGE_DIRECTORY_ENTRY_IMPORT].VirtualAddress, protection;
	for (IMAGE_IMPORT_DESCRIPTOR *library = (IMAGE_IMPORT_DESCRIPTOR *)(base + imports); library->Name; library++) {
		for (void **slot = (void **)(base + library->FirstThunk); *slot; slot++) {
			if (*slot == (void *)GetProcAddress && VirtualProtect(slot, sizeof *slot, PAGE_EXECUTE_READWRITE, &protection)) *slot = (void *)find;
		}
	}
}

BOOL WINAPI DllMain(HINSTANCE self, DWORD reason, void *reserved) {
	(void)self, (void)reserved;
	if (reason == DLL_PROCESS_ATTACH) {
		replace_import(GetModuleHandleA(NULL));
		replace_import(GetModuleHandleA("resmgr.dll"));
	}
	return TRUE;
}
