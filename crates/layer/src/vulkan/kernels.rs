//! Follows shader modules, and the compute pipelines and shader objects that are made of them.

use std::sync::{Arc, OnceLock};

use ash::vk::{self, Handle};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::device::Device;
use super::hooks::{Hook, hooks};
use super::raw;
use crate::journal::{self, Constant};
use crate::reflection::{self, Reflection};

/// The name that most entry points have, and that therefore tells nothing.
const USUAL_ENTRY: &str = "main";

#[derive(Default)]
pub struct Kernels {
    /// Only the modules that have a compute entry point.
    pub modules: FxHashMap<vk::ShaderModule, Arc<Module>>,
    pub by_handle: FxHashMap<KernelHandle, Arc<Kernel>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum KernelHandle {
    Pipeline(vk::Pipeline),
    Shader(vk::ShaderEXT),
}

pub struct Module {
    pub code: Vec<u8>,
    /// A hash of the code, which is the same in every run.
    pub id: String,
    pub name: Mutex<Option<String>>,
}

/// A compute pipeline or a compute shader object.
pub struct Kernel {
    /// A program may give the driver something other than SPIR-V, such as an identifier or a binary.
    pub module: Option<Arc<Module>>,
    pub entry: String,
    pub constants: Vec<Constant>,
    pub required_wave_size: Option<u32>,
    pub uses_descriptor_buffers: bool,
    pub name: Mutex<Option<String>>,
    reflection: OnceLock<Reflection>,
    /// Whether the selection has one of its names. A new debug name clears this.
    pub is_selected: Mutex<Option<bool>>,
}

impl Module {
    fn new(code: &[u8]) -> Arc<Self> {
        Arc::new(Self { code: code.to_vec(), id: journal::content_id(code), name: Mutex::default() })
    }

    unsafe fn of_info(info: &vk::ShaderModuleCreateInfo) -> Arc<Self> {
        Self::new(unsafe { raw::slice(info.p_code.cast(), info.code_size) })
    }
}

impl Kernel {
    /// `stage` gives the entry point, the constants and the chain of further structures.
    unsafe fn new(module: Option<Arc<Module>>, stage: &vk::PipelineShaderStageCreateInfo) -> Self {
        let mut constants = Vec::new();
        if let Some(info) = unsafe { stage.p_specialization_info.as_ref() } {
            let data: &[u8] = unsafe { raw::slice(info.p_data.cast(), info.data_size) };
            for entry in unsafe { raw::slice(info.p_map_entries, info.map_entry_count) } {
                if let Some(bytes) = data.get(entry.offset as usize..entry.offset as usize + entry.size) {
                    constants.push(Constant { id: entry.constant_id, bytes: bytes.to_vec() });
                }
            }
        }
        let required = unsafe { raw::find::<vk::PipelineShaderStageRequiredSubgroupSizeCreateInfo>(stage.p_next) };
        Self {
            module,
            entry: unsafe { raw::text(stage.p_name) },
            constants,
            required_wave_size: required.map(|required| required.required_subgroup_size),
            uses_descriptor_buffers: false,
            name: Mutex::default(),
            reflection: OnceLock::new(),
            is_selected: Mutex::default(),
        }
    }

    pub fn reflection(&self) -> &Reflection {
        self.reflection.get_or_init(|| {
            let code = self.module.as_ref().map_or(&[][..], |module| &module.code);
            let words: Vec<u32> = code.as_chunks().0.iter().copied().map(u32::from_ne_bytes).collect();
            reflection::reflect(&words, &self.entry)
        })
    }

    /// All that the kernel can be chosen by, best first.
    pub fn names(&self) -> Vec<String> {
        let mut names = Vec::from_iter(self.name.lock().clone());
        let entry_names = [Some(&self.entry), self.reflection().function_name.as_ref()];
        names.extend(entry_names.into_iter().flatten().filter(|&name| name != USUAL_ENTRY).cloned());
        names.extend(self.module.as_ref().and_then(|module| module.name.lock().clone()));
        names.extend(self.reflection().source_file.clone());
        names.push(self.entry.clone());
        names.extend(self.module.as_ref().map(|module| module.id.clone()));
        names.retain(|name| !name.is_empty());
        names.dedup();
        names
    }
}

pub fn hooks() -> Vec<Hook> {
    hooks![
        create_shader_module,
        destroy_shader_module,
        create_compute_pipelines,
        destroy_pipeline,
        create_shaders,
        destroy_shader,
    ]
}

unsafe extern "system" fn create_shader_module(
    handle: vk::Device,
    info: *const vk::ShaderModuleCreateInfo,
    allocator: *const vk::AllocationCallbacks,
    created: *mut vk::ShaderModule,
) -> vk::Result {
    unsafe {
        let device = Device::of(handle);
        let result = (device.next.v1_0.create_shader_module)(handle, info, allocator, created);
        let words = raw::slice((*info).p_code, (*info).code_size / size_of::<u32>());
        if result == vk::Result::SUCCESS && reflection::has_compute_entry_point(words) {
            device.kernels.write().modules.insert(*created, Module::of_info(&*info));
        }
        result
    }
}

unsafe extern "system" fn destroy_shader_module(
    handle: vk::Device,
    module: vk::ShaderModule,
    allocator: *const vk::AllocationCallbacks,
) {
    let device = unsafe { Device::of(handle) };
    device.kernels.write().modules.remove(&module);
    unsafe { (device.next.v1_0.destroy_shader_module)(handle, module, allocator) };
}

unsafe extern "system" fn create_compute_pipelines(
    handle: vk::Device,
    cache: vk::PipelineCache,
    count: u32,
    infos: *const vk::ComputePipelineCreateInfo,
    allocator: *const vk::AllocationCallbacks,
    created: *mut vk::Pipeline,
) -> vk::Result {
    unsafe {
        let device = Device::of(handle);
        let result = (device.next.v1_0.create_compute_pipelines)(handle, cache, count, infos, allocator, created);
        // Some pipelines may have been created even if the call failed. The others are null.
        for (info, &pipeline) in raw::slice(infos, count).iter().zip(raw::slice(created, count)) {
            if pipeline.is_null() {
                continue;
            }
            let module = match raw::find::<vk::ShaderModuleCreateInfo>(info.stage.p_next) {
                Some(inline) => Some(Module::of_info(inline)),
                None => device.kernels.read().modules.get(&info.stage.module).cloned(),
            };
            let flags = match raw::find::<vk::PipelineCreateFlags2CreateInfoKHR>(info.p_next) {
                Some(wide) => vk::PipelineCreateFlags::from_raw(wide.flags.as_raw() as u32),
                None => info.flags,
            };
            let uses_descriptor_buffers = flags.contains(vk::PipelineCreateFlags::DESCRIPTOR_BUFFER_EXT);
            let kernel = Kernel { uses_descriptor_buffers, ..Kernel::new(module, &info.stage) };
            device.kernels.write().by_handle.insert(KernelHandle::Pipeline(pipeline), Arc::new(kernel));
        }
        result
    }
}

unsafe extern "system" fn destroy_pipeline(
    handle: vk::Device,
    pipeline: vk::Pipeline,
    allocator: *const vk::AllocationCallbacks,
) {
    let device = unsafe { Device::of(handle) };
    device.kernels.write().by_handle.remove(&KernelHandle::Pipeline(pipeline));
    unsafe { (device.next.v1_0.destroy_pipeline)(handle, pipeline, allocator) };
}

unsafe extern "system" fn create_shaders(
    handle: vk::Device,
    count: u32,
    infos: *const vk::ShaderCreateInfoEXT,
    allocator: *const vk::AllocationCallbacks,
    created: *mut vk::ShaderEXT,
) -> vk::Result {
    unsafe {
        let device = Device::of(handle);
        let result = (device.next.shader_object.create_shaders_ext)(handle, count, infos, allocator, created);
        for (info, &shader) in raw::slice(infos, count).iter().zip(raw::slice(created, count)) {
            if shader.is_null() || info.stage != vk::ShaderStageFlags::COMPUTE {
                continue;
            }
            let mut module = None;
            if info.code_type == vk::ShaderCodeTypeEXT::SPIRV {
                module = Some(Module::new(raw::slice(info.p_code.cast(), info.code_size)));
            }
            let vk::ShaderCreateInfoEXT { p_next, p_name, p_specialization_info, .. } = *info;
            let stage =
                vk::PipelineShaderStageCreateInfo { p_next, p_name, p_specialization_info, ..Default::default() };
            let kernel = Arc::new(Kernel::new(module, &stage));
            device.kernels.write().by_handle.insert(KernelHandle::Shader(shader), kernel);
        }
        result
    }
}

unsafe extern "system" fn destroy_shader(
    handle: vk::Device,
    shader: vk::ShaderEXT,
    allocator: *const vk::AllocationCallbacks,
) {
    let device = unsafe { Device::of(handle) };
    device.kernels.write().by_handle.remove(&KernelHandle::Shader(shader));
    unsafe { (device.next.shader_object.destroy_shader_ext)(handle, shader, allocator) };
}
