# cmake -B build -D CMAKE_PREFIX_PATH=PREFIX && cmake --build build
cmake_minimum_required(VERSION 3.16)
project(resmgr_examples C CXX)

find_package(resmgr REQUIRED)
set(LIBRARY resmgr::resmgr CACHE STRING "resmgr::resmgr or resmgr::static")

# A leak's file and line come from the debug information.
add_compile_options(-g -Wall -Wextra -Werror)

find_package(OpenGL COMPONENTS OpenGL EGL)
if(TARGET OpenGL::EGL)
  add_executable(opengl opengl.c)
  set_target_properties(opengl PROPERTIES C_STANDARD 99)
  target_link_libraries(opengl ${LIBRARY} OpenGL::OpenGL OpenGL::EGL)
endif()

find_package(Vulkan)
find_path(VMA_INCLUDE vk_mem_alloc.h PATH_SUFFIXES vma)
if(Vulkan_FOUND AND VMA_INCLUDE)
  add_executable(vma vma.cpp)
  target_compile_features(vma PRIVATE cxx_std_17)
  target_include_directories(vma SYSTEM PRIVATE ${VMA_INCLUDE})
  # resmgr::vma takes the place of the file that defined VMA_IMPLEMENTATION.
  target_link_libraries(vma resmgr::vma ${LIBRARY} Vulkan::Vulkan)
else()
  message(STATUS "The example vma is left out: it needs Vulkan, and VMA_INCLUDE set to the folder of vk_mem_alloc.h")
endif()
