// A Paddle plug-in, FakeCPU, whose memory is the host's. It has no kernels unless KERNELS is defined,
// or THROWING: then $THROWING_KERNELS names those that it has, and each only throws.
#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <string>
#include <vector>

#include "paddle/phi/backends/custom/fake_cpu_device.h"

#ifdef THROWING
#include <sstream>

#include "paddle/common/exception.h"
#include "paddle/phi/core/custom_kernel.h"

void Throw() { PD_THROW("as asked"); }

// Each has the arguments and the dtypes of Paddle's own kernel for the CPU.
void RegisterThrowingKernels() {
  const auto device = phi::TransToPhiBackend(phi::CustomPlace("FakeCPU"));
  std::istringstream names(std::getenv("THROWING_KERNELS"));
  for (std::string name; names >> name;) {
    for (const auto &[key, own] : phi::KernelFactory::Instance().SelectKernelMap(name)) {
      if (key.backend() != phi::Backend::CPU || key.layout() != phi::DataLayout::ALL_LAYOUT) continue;
      phi::Kernel kernel([](phi::KernelContext *) { Throw(); }, reinterpret_cast<void *>(Throw));
      *kernel.mutable_args_def() = own.args_def();
      for (auto *tensors : {&kernel.mutable_args_def()->input_defs(), &kernel.mutable_args_def()->output_defs()})
        for (auto &tensor : *tensors) tensor.backend = device;
      phi::CustomKernelMap::Instance().RegisterCustomKernel(name, {device, key.layout(), key.dtype()}, kernel);
    }
  }
}
#endif

void InitPlugin(CustomRuntimeParams *params) {
  InitFakeCPUDevice(params);
  global_free_memory = 1 << 28;  // its own megabyte is too little for some cases
#ifdef THROWING
  RegisterThrowingKernels();
#endif
}

#ifdef KERNELS
#include "paddle/common/exception.h"
#include "paddle/phi/backends/custom/custom_context.h"
#include "paddle/phi/core/kernel_registry.h"

namespace device {
using phi::DenseTensor;

constexpr int64_t kFail = -719;

// Throws one of Paddle's error codes, or else as the macros for plug-ins do.
void Fail(int64_t code) {
  if (code < 0) PD_THROW("as asked");
  PADDLE_THROW(common::ErrorCode(code), std::string("as asked"));
}

// Right, and it checks what InferMeta cannot. The one id kFail makes its parent an error code.
template <typename T, typename Context>
void GatherTree(const Context &context, const DenseTensor &ids, const DenseTensor &parents,
                DenseTensor *out) {
  if (ids.numel() == 1 && ids.data<T>()[0] == kFail) Fail(parents.data<T>()[0]);
  T *result = context.template Alloc<T>(out);
  if (ids.numel() == 0) return;
  const int64_t width = ids.dims()[2], step = ids.dims()[1] * width;
  for (int64_t beam = 0; beam < step; beam++) {
    int64_t at = beam;
    for (int64_t start = ids.numel() - step; start >= 0; start -= step) {
      result[start + beam] = ids.data<T>()[start + at];
      const T parent = parents.data<T>()[start + at];
      if (start > 0 && (parent < 0 || parent >= width))
        PADDLE_THROW(phi::errors::InvalidArgument("no such beam"));
      at = beam - beam % width + parent;
    }
  }
}

// Wrong: whatever the axis, it joins along the first.
template <typename T, typename Context>
void Concat(const Context &context, const std::vector<const DenseTensor *> &xs, const phi::Scalar &,
            DenseTensor *out) {
  T *next = context.template Alloc<T>(out);
  for (const DenseTensor *x : xs)
    if (x->numel()) next = std::copy_n(x->data<T>(), x->numel(), next);
}

// Wrong in the same way.
template <typename T, typename Context>
void ConcatGrad(const Context &context, const std::vector<const DenseTensor *> &xs,
                const DenseTensor &grad, const phi::Scalar &, std::vector<DenseTensor *> pieces) {
  int64_t start = 0;
  for (size_t i = 0; i < xs.size(); start += xs[i++]->numel()) {
    if (start + xs[i]->numel() > grad.numel())
      PADDLE_THROW(phi::errors::InvalidArgument("the gradient is too short"));
    if (!pieces[i]) continue;
    T *piece = context.template Alloc<T>(&pieces[i]->Resize(xs[i]->dims()));
    if (xs[i]->numel()) std::copy_n(grad.data<T>() + start, xs[i]->numel(), piece);
  }
}

// Wrong: it gives zeros.
template <typename T, typename Context>
void Expand(const Context &context, const DenseTensor &, const phi::IntArray &, DenseTensor *out) {
  std::fill_n(context.template Alloc<T>(out), out->numel(), 0);
}

// Where an item of a view lies. Right for int64, but for double it takes a negative stride for 0.
template <typename T>
int64_t OffsetOf(int64_t item, const phi::DDim &dims, const phi::DDim &strides) {
  int64_t offset = 0;
  for (int axis = dims.size() - 1; axis >= 0; item /= dims[axis--])
    if (std::is_integral_v<T> || strides[axis] > 0) offset += item % dims[axis] * strides[axis];
  return offset;
}

// Paddle calls it on a view, before any other kernel sees that.
template <typename T, typename Context>
void Contiguous(const Context &context, const DenseTensor &view, DenseTensor *out) {
  const phi::DenseTensorMeta dense(view.dtype(), view.dims());
  out->set_meta(dense);
  T *result = context.template Alloc<T>(out);
  for (int64_t item = 0; item < view.numel(); item++)
    result[item] = view.data<T>()[OffsetOf<T>(item, view.dims(), view.strides())];
}

template <typename T, typename Context>
void StridedCopy(const Context &, const DenseTensor &value, const std::vector<int64_t> &dims,
                 const std::vector<int64_t> &strides, int64_t offset, DenseTensor *view) {
  phi::DenseTensorMeta meta = value.meta();
  meta.dims = common::make_ddim(dims), meta.strides = common::make_ddim(strides), meta.offset = offset;
  view->set_meta(meta);
  for (int64_t item = 0; item < value.numel(); item++)
    view->data<T>()[OffsetOf<T>(item, meta.dims, meta.strides)] =
        value.data<T>()[OffsetOf<int64_t>(item, value.dims(), value.strides())];
}

// Right. It is registered with the second output that it had before Paddle 3, which PIR refuses.
template <typename T, typename Context>
void Reshape(const Context &context, const DenseTensor &x, const phi::IntArray &, DenseTensor *out) {
  if (x.numel()) std::copy_n(x.data<T>(), x.numel(), context.template Alloc<T>(out));
}
}  // namespace device

#ifdef PADDLE_3
PD_REGISTER_PLUGIN_KERNEL(reshape, FakeCPU, ALL_LAYOUT, device::Reshape, double) {
  kernel->mutable_args_def()->AppendOutput(kernel_key.backend(), kernel_key.layout(), kernel_key.dtype(), typeid(phi::DenseTensor *));
}
#endif
PD_REGISTER_PLUGIN_KERNEL(gather_tree, FakeCPU, ALL_LAYOUT, device::GatherTree, int64_t) {}
PD_REGISTER_PLUGIN_KERNEL(contiguous, FakeCPU, ALL_LAYOUT, device::Contiguous, int64_t, double) {}
PD_REGISTER_PLUGIN_KERNEL(strided_copy, FakeCPU, ALL_LAYOUT, device::StridedCopy, int64_t, double) {}
PD_REGISTER_PLUGIN_KERNEL(concat, FakeCPU, ALL_LAYOUT, device::Concat, float) {}
PD_REGISTER_PLUGIN_KERNEL(concat_grad, FakeCPU, ALL_LAYOUT, device::ConcatGrad, float) {}
PD_REGISTER_PLUGIN_KERNEL(expand, FakeCPU, ALL_LAYOUT, device::Expand, int32_t) {}
#endif
