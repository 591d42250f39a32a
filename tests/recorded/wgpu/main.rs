//! A wgpu program for `lanescope record` to record. It knows nothing of Lanescope.
//!
//! It runs the three kernels of `highlights.wgsl`, prints what the host calculates that they should write, and fails if
//! they wrote something else. With `--race`, the first kernel lacks its barrier.

use std::process::ExitCode;

use wgpu::BufferUsages;
use wgpu::util::DeviceExt;

const SOURCE: &str = include_str!("highlights.wgsl");
const WIDTH: u32 = 64;
const HEIGHT: u32 = 8;
const THRESHOLD: u32 = 7800;
const GAIN: u32 = 3;

struct Gpu {
    device: wgpu::Device,
    queue: wgpu::Queue,
}

impl Gpu {
    fn open() -> Self {
        let descriptor = wgpu::InstanceDescriptor {
            backends: wgpu::Backends::VULKAN,
            // These are the flags of a release build, which asks for no debug information.
            flags: wgpu::InstanceFlags::VALIDATION_INDIRECT_CALL,
            ..wgpu::InstanceDescriptor::new_without_display_handle()
        };
        let instance = wgpu::Instance::new(descriptor.with_env());
        let adapter = pollster::block_on(instance.request_adapter(&Default::default())).expect("an adapter");
        let (device, queue) = pollster::block_on(adapter.request_device(&Default::default())).expect("a device");
        Self { device, queue }
    }

    fn buffer(&self, label: &str, words: &[u32], usage: BufferUsages) -> wgpu::Buffer {
        let contents = bytemuck::cast_slice(words);
        self.device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: Some(label), contents, usage })
    }

    fn storage(&self, label: &str, length: u32, usage: BufferUsages) -> wgpu::Buffer {
        self.buffer(label, &vec![0; length as usize], BufferUsages::STORAGE | usage)
    }

    fn texture(&self, texels: &[u8]) -> wgpu::TextureView {
        let descriptor = wgpu::TextureDescriptor {
            label: Some("picture"),
            size: wgpu::Extent3d { width: WIDTH, height: HEIGHT, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: wgpu::TextureFormat::R8Uint,
            usage: wgpu::TextureUsages::TEXTURE_BINDING,
            view_formats: &[],
        };
        let texture = self.device.create_texture_with_data(&self.queue, &descriptor, Default::default(), texels);
        texture.create_view(&Default::default())
    }

    /// Sets an entry point of `module` as the pass's pipeline, with the resources of each of its two groups.
    fn prepare(
        &self,
        pass: &mut wgpu::ComputePass,
        module: &wgpu::ShaderModule,
        entry: &str,
        groups: [&[wgpu::BindGroupEntry]; 2],
    ) {
        let pipeline = self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(entry),
            layout: None,
            module,
            entry_point: Some(entry),
            compilation_options: Default::default(),
            cache: None,
        });
        pass.set_pipeline(&pipeline);
        for (index, entries) in (0..).zip(groups) {
            let layout = pipeline.get_bind_group_layout(index);
            let group =
                self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout: &layout, entries });
            pass.set_bind_group(index, &group, &[]);
        }
    }

    fn read(&self, buffer: &wgpu::Buffer) -> Vec<u32> {
        let zeros = vec![0; buffer.size() as usize / size_of::<u32>()];
        let staging = self.buffer("staging", &zeros, BufferUsages::MAP_READ | BufferUsages::COPY_DST);
        let mut encoder = self.device.create_command_encoder(&Default::default());
        encoder.copy_buffer_to_buffer(buffer, 0, &staging, 0, None);
        self.queue.submit([encoder.finish()]);
        staging.map_async(wgpu::MapMode::Read, .., |mapped| mapped.expect("a mapping"));
        self.device.poll(wgpu::PollType::wait_indefinitely()).expect("a working device");
        bytemuck::pod_collect_to_vec(&staging.get_mapped_range(..).expect("a mapping"))
    }
}

#[derive(PartialEq)]
struct Results {
    totals: Vec<u32>,
    mirrored: Vec<u32>,
}

fn bind(binding: u32, buffer: &wgpu::Buffer) -> wgpu::BindGroupEntry<'_> {
    wgpu::BindGroupEntry { binding, resource: buffer.as_entire_binding() }
}

fn on_device(source: &str, texels: &[u8]) -> Results {
    let gpu = Gpu::open();
    let source = wgpu::ShaderSource::Wgsl(source.into());
    let module =
        gpu.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some("highlights.wgsl"), source });
    let view = gpu.texture(texels);
    let picture = wgpu::BindGroupEntry { binding: 4, resource: wgpu::BindingResource::TextureView(&view) };
    let settings = gpu.buffer("settings", &[THRESHOLD, GAIN], BufferUsages::UNIFORM);
    let totals = gpu.storage("totals", HEIGHT, BufferUsages::COPY_SRC);
    let bright = gpu.storage("bright", 1 + HEIGHT, BufferUsages::empty());
    let workgroups = gpu.storage("workgroups", 3, BufferUsages::INDIRECT);
    let mirrored = gpu.storage("mirrored", WIDTH * HEIGHT, BufferUsages::COPY_SRC);

    let mut encoder = gpu.device.create_command_encoder(&Default::default());
    let mut pass =
        encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: Some("find"), ..Default::default() });
    gpu.prepare(&mut pass, &module, "sum_rows", [std::slice::from_ref(&picture), &[bind(2, &totals)]]);
    pass.dispatch_workgroups(HEIGHT, 1, 1);
    let outputs = [bind(2, &totals), bind(3, &bright), bind(6, &workgroups)];
    gpu.prepare(&mut pass, &module, "choose_rows", [&[bind(1, &settings)], &outputs]);
    pass.dispatch_workgroups(1, 1, 1);
    drop(pass);

    let mut pass =
        encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: Some("copy"), ..Default::default() });
    let outputs = [bind(3, &bright), bind(9, &mirrored)];
    gpu.prepare(&mut pass, &module, "mirror_rows", [&[bind(1, &settings), picture], &outputs]);
    pass.dispatch_workgroups_indirect(&workgroups, 0);
    drop(pass);
    gpu.queue.submit([encoder.finish()]);
    Results { totals: gpu.read(&totals), mirrored: gpu.read(&mirrored) }
}

fn on_host(texels: &[u8]) -> Results {
    let mut results = Results { totals: Vec::new(), mirrored: Vec::new() };
    for row in texels.chunks(WIDTH as usize) {
        let total = row.iter().map(|&texel| u32::from(texel)).sum();
        results.totals.push(total);
        if total > THRESHOLD {
            results.mirrored.extend(row.iter().rev().map(|&texel| u32::from(texel) * GAIN));
        }
    }
    results.mirrored.resize(texels.len(), 0);
    results
}

fn print_words(name: &str, words: &[u32]) {
    let words: Vec<String> = words.iter().map(u32::to_string).collect();
    println!("u32 {name}: {}", words.join(" "));
}

fn main() -> ExitCode {
    let mut source = SOURCE.to_owned();
    if std::env::args().any(|argument| argument == "--race") {
        source = source.replace("workgroupBarrier();", "");
    }
    let texels: Vec<u8> = (0..WIDTH * HEIGHT).map(|index| (index * index % 251) as u8).collect();
    let expected = on_host(&texels);
    print_words("totals", &expected.totals);
    print_words("mirrored", &expected.mirrored);
    if on_device(&source, &texels) == expected {
        return ExitCode::SUCCESS;
    }
    eprintln!("The device wrote something else.");
    ExitCode::FAILURE
}
