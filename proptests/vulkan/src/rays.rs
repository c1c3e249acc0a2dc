//! Ray-tracing pipelines.

use crate::device::Objects;
use crate::session::Shaders;
use crate::{Binding, Capability, Error, Program, Session, Stages, ensure};
use ash::khr::ray_tracing_pipeline;
use ash::vk::{self, RayTracingShaderGroupTypeKHR as GroupType, SHADER_UNUSED_KHR as UNUSED};

const POINT: vk::PipelineBindPoint = vk::PipelineBindPoint::RAY_TRACING_KHR;

/// The shaders for one kind of geometry, each by its position in the program.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct HitGroup {
    /// It runs for the nearest hit.
    pub closest_hit: Option<u32>,
    /// It runs for each hit that is not opaque.
    pub any_hit: Option<u32>,
    /// It finds the hits in a box. Triangles have none.
    pub intersection: Option<u32>,
    /// What these shaders read as their shader record.
    pub record: Vec<u8>,
}

/// One launch of rays.
#[derive(Clone, Debug)]
pub struct Trace<'a> {
    /// One ray-generation shader, and any others. Miss and callable shaders are each numbered in their order.
    pub program: Program,
    /// The hit groups, in the order that instances and rays number them.
    pub hit_groups: &'a [HitGroup],
    /// The shaders' resources.
    pub bindings: &'a [Binding],
    /// Their push constants.
    pub push_constants: &'a [u8],
    /// How often the ray-generation shader runs, along each axis.
    pub size: [u32; 3],
    /// How deeply traces nest: 1 if only the ray-generation shader traces.
    pub depth: u32,
}

/// A group of shaders, and the data that follows its handle in a binding table.
type Record<'a> = (vk::RayTracingShaderGroupCreateInfoKHR<'static>, &'a [u8]);

fn group(
    ty: GroupType,
    shaders: [Option<u32>; 4],
) -> vk::RayTracingShaderGroupCreateInfoKHR<'static> {
    let [general, closest_hit, any_hit, intersection] = shaders.map(|at| at.unwrap_or(UNUSED));
    vk::RayTracingShaderGroupCreateInfoKHR::default()
        .ty(ty)
        .general_shader(general)
        .closest_hit_shader(closest_hit)
        .any_hit_shader(any_hit)
        .intersection_shader(intersection)
}

/// The records of the four binding tables: ray generation, misses, hits and callables.
fn tables<'a>(
    shaders: &Shaders,
    hit_groups: &'a [HitGroup],
) -> Result<[Vec<Record<'a>>; 4], Error> {
    let general = |stage| {
        let own = (0..).zip(&shaders.modules).filter(|(_, module)| module.0 == stage);
        own.map(|(at, _)| (group(GroupType::GENERAL, [Some(at), None, None, None]), &[][..]))
            .collect::<Vec<_>>()
    };
    let is = |at: Option<u32>, stage| {
        at.is_none_or(|at| shaders.modules.get(at as usize).is_some_and(|of| of.0 == stage))
    };
    let mut hits = Vec::new();
    for &HitGroup { closest_hit, any_hit, intersection, ref record } in hit_groups {
        let fits = is(closest_hit, Stages::CLOSEST_HIT_KHR)
            && is(any_hit, Stages::ANY_HIT_KHR)
            && is(intersection, Stages::INTERSECTION_KHR);
        ensure(fits, "a hit group names a shader of another stage")?;
        let ty = intersection
            .map_or(GroupType::TRIANGLES_HIT_GROUP, |_| GroupType::PROCEDURAL_HIT_GROUP);
        hits.push((group(ty, [None, closest_hit, any_hit, intersection]), &record[..]));
    }
    let [generation, misses, callables] =
        [Stages::RAYGEN_KHR, Stages::MISS_KHR, Stages::CALLABLE_KHR].map(general);
    ensure(generation.len() == 1, "there must be one ray-generation shader")?;
    let others = Stages::ALL_GRAPHICS | Stages::COMPUTE | Stages::TASK_EXT | Stages::MESH_EXT;
    ensure(!shaders.all_stages().intersects(others), "a shader is not for rays")?;
    Ok([generation, misses, hits, callables])
}

impl Session<'_> {
    /// Runs a ray-generation shader, and all that it traces and calls.
    pub fn trace(&mut self, trace: &Trace) -> Result<(), Error> {
        let (device, shaders) = (self.device, self.shaders(trace.program));
        device.require(Capability::RayTracing)?;
        let limits = device.properties_as::<vk::PhysicalDeviceRayTracingPipelinePropertiesKHR>();
        let rays = trace.size.into_iter().try_fold(1, u32::checked_mul);
        if trace.depth > limits.max_ray_recursion_depth
            || rays.is_none_or(|rays| rays > limits.max_ray_dispatch_invocation_count)
        {
            return Err(Error::Unsupported("that many rays, or rays that nest so deeply".into()));
        }
        let (tables, pushed) =
            (tables(&shaders, trace.hit_groups)?, device.pushed(trace.push_constants)?);
        let mut scratch = Objects::new(device);
        let (layout, sets) = self.bind(&mut scratch, trace.bindings)?;

        let extension = ray_tracing_pipeline::Device::new(&device.instance, &device.raw);
        let groups = Vec::from_iter(tables.iter().flatten().map(|record| record.0));
        let constants = shaders.constants();
        let stages = shaders.stages(&constants);
        let info = vk::RayTracingPipelineCreateInfoKHR::default()
            .stages(&stages)
            .groups(&groups)
            .max_pipeline_ray_recursion_depth(trace.depth)
            .layout(layout);
        let handle_size = limits.shader_group_handle_size as usize;
        // SAFETY: the groups name shaders of their stages, and the crate requires valid SPIR-V.
        let (pipeline, handles) = unsafe {
            let (now, no_cache) = Default::default();
            let made = extension.create_ray_tracing_pipelines(now, no_cache, &[info], None);
            let pipeline =
                scratch.own(made.map_err(|(_, code)| code)?[0], ash::Device::destroy_pipeline);
            let (count, bytes) = (groups.len() as u32, groups.len() * handle_size);
            (pipeline, extension.get_ray_tracing_shader_group_handles(pipeline, 0, count, bytes)?)
        };

        let (mut handles, mut regions) = (handles.chunks(handle_size), Vec::new());
        for table in &tables {
            let records =
                table.iter().zip(&mut handles).map(|(of, handle)| [handle, of.1].concat());
            regions.push(scratch.binding_table(records.collect(), &limits)?);
        }
        let (raw, [x, y, z]) = (&device.raw, trace.size);
        // SAFETY: recording has begun, and the sets, constants and tables were made for the pipeline.
        scratch.submit(|commands| unsafe {
            raw.cmd_bind_pipeline(commands, POINT, pipeline);
            raw.cmd_bind_descriptor_sets(commands, POINT, layout, 0, &sets, &[]);
            raw.cmd_push_constants(commands, layout, Stages::ALL, 0, &pushed);
            extension.cmd_trace_rays(
                commands,
                &regions[0],
                &regions[1],
                &regions[2],
                &regions[3],
                x,
                y,
                z,
            );
        })
    }
}

impl Objects<'_> {
    fn binding_table(
        &mut self,
        mut records: Vec<Vec<u8>>,
        limits: &vk::PhysicalDeviceRayTracingPipelinePropertiesKHR,
    ) -> Result<vk::StridedDeviceAddressRegionKHR, Error> {
        let Some(longest) = records.iter().map(Vec::len).max() else {
            return Ok(Default::default());
        };
        let stride = longest.next_multiple_of(limits.shader_group_handle_alignment as usize);
        if stride > limits.max_shader_group_stride as usize {
            return Err(Error::Unsupported("such a long shader record".into()));
        }
        records.iter_mut().for_each(|record| record.resize(stride, 0));
        let bytes = records.concat();
        Ok(vk::StridedDeviceAddressRegionKHR {
            device_address: self.upload_aligned(&bytes, limits.shader_group_base_alignment)?,
            stride: stride as u64,
            size: bytes.len() as u64,
        })
    }
}
