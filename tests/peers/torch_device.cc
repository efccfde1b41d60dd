// A torch device whose memory is the host's. It can allocate, make views and transfer, and no more:
// torch_device.py adds its kernels.
#include <ATen/EmptyTensor.h>
#include <ATen/native/CPUFallback.h>
#include <ATen/ops/_reshape_alias_native.h>
#include <ATen/ops/as_strided_native.h>
#include <ATen/ops/from_blob.h>
#include <ATen/ops/view_native.h>
#include <c10/core/impl/DeviceGuardImplInterface.h>
#include <torch/library.h>

namespace {
using at::Tensor;
using std::optional;
const c10::DispatchKeySet kKeys(c10::DispatchKey::PrivateUse1);

struct Allocator final : c10::Allocator {
  c10::DataPtr allocate(size_t size) override {
    void *data = size ? malloc(size) : nullptr;
    TORCH_CHECK_WITH(OutOfMemoryError, data || !size, "out of memory");
    return {data, data, free, c10::Device(c10::DeviceType::PrivateUse1, 0)};
  }
  void copy_data(void *to, const void *from, size_t size) const override { memcpy(to, from, size); }
} allocator;

// In place of torch's guard in Python, which aborts when a kernel raises in a backward pass.
struct Guard final : c10::impl::NoOpDeviceGuardImpl<c10::DeviceType::PrivateUse1> {
  c10::Device getDevice() const override { return {c10::DeviceType::PrivateUse1, 0}; }
  c10::Device exchangeDevice(c10::Device) const override { return getDevice(); }
  c10::Stream getStream(c10::Device) const noexcept override { return c10::Stream(c10::Stream::DEFAULT, getDevice()); }
  c10::Stream exchangeStream(c10::Stream stream) const noexcept override { return stream; }
  void record(void **, const c10::Stream &, c10::DeviceIndex, c10::EventFlag) const override {}
  void block(void *, const c10::Stream &) const override {}
};

Tensor Empty(c10::IntArrayRef shape, optional<c10::ScalarType> dtype, optional<c10::Layout>,
             optional<c10::Device>, optional<bool>, optional<c10::MemoryFormat> format) {
  return at::detail::empty_generic(shape, &allocator, kKeys, c10::dtype_or_default(dtype), format);
}

Tensor EmptyStrided(c10::IntArrayRef shape, c10::IntArrayRef strides, optional<c10::ScalarType> dtype,
                    optional<c10::Layout>, optional<c10::Device>, optional<bool>) {
  return at::detail::empty_strided_generic(shape, strides, &allocator, kKeys,
                                           c10::dtype_or_default(dtype));
}

// The same memory, as a tensor of the CPU.
Tensor OnHost(const Tensor &x) {
  if (x.is_cpu()) return x;
  return at::from_blob(x.data_ptr(), x.sizes(), x.strides(), x.options().device(c10::kCPU));
}

// For torch's own fallback, which returns its results through this.
Tensor CopyAndResize(const Tensor &from, const Tensor &to) {
  OnHost(to).copy_(from);
  return to;
}

torch::Library &Kernels() {
  static torch::Library library(torch::Library::IMPL, "aten", c10::DispatchKey::PrivateUse1, __FILE__, 0);
  return library;
}

void OnCpu(const c10::OperatorHandle &op, torch::jit::Stack *stack) { at::native::cpu_fallback(op, stack); }

void FallBackEverywhere() {
  static torch::Library library(torch::Library::IMPL, "_", c10::DispatchKey::PrivateUse1, __FILE__, 0);
  library.fallback(torch::CppFunction::makeFromBoxedFunction<&OnCpu>());
}

// Under the device's own name, as real ports do for the operators that they lack.
void FallBackFor(std::string name) {
  Kernels().impl(name.c_str(), torch::CppFunction::makeFromBoxedFunction<&OnCpu>());
}
}  // namespace

C10_REGISTER_GUARD_IMPL(PrivateUse1, Guard);
REGISTER_ALLOCATOR(c10::DeviceType::PrivateUse1, &allocator);

TORCH_LIBRARY(fake, library) {
  library.def("on_host", OnHost);
  library.def("fall_back_everywhere", FallBackEverywhere);
  library.def("fall_back_for", FallBackFor);
}

TORCH_LIBRARY_IMPL(aten, PrivateUse1, library) {
  library.impl("empty.memory_format", Empty);
  library.impl("empty_strided", EmptyStrided);
  library.impl("as_strided", at::native::as_strided_tensorimpl);
  library.impl("view", at::native::view);
  library.impl("_reshape_alias", at::native::_reshape_alias);
  library.impl("_copy_from_and_resize", CopyAndResize);
}
