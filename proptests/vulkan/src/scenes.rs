//! Acceleration structures, which rays are traced through.

use crate::device::Objects;
use crate::{Capability, Error, Scene, Session, ensure};
use ash::khr::acceleration_structure;
use ash::vk::{self, AccelerationStructureTypeKHR as Level};

/// What a ray can hit.
#[derive(Clone, Debug, PartialEq)]
pub enum Geometry {
    /// The three corners of each triangle.
    Triangles(Vec<[[f32; 3]; 3]>),
    /// The least and the greatest corner of each box. A shader says where in it a ray hits.
    Boxes(Vec<[[f32; 3]; 2]>),
}

/// Some geometry, placed in a scene.
#[derive(Clone, Debug, PartialEq)]
pub struct Instance {
    /// Its primitives, in its own space.
    pub geometry: Geometry,
    /// The rows of the matrix from its own space to the world's.
    pub transform: [[f32; 4]; 3],
    /// What shaders get as its custom index: 24 bits.
    pub custom_index: u32,
    /// A ray only meets it if their masks have a bit in common.
    pub mask: u8,
    /// The position of its hit group, before a ray's own offset is added: 24 bits.
    pub hit_group: u32,
    /// Whether hits count without a shader's confirming them.
    pub is_opaque: bool,
}

impl Instance {
    /// Opaque geometry that stays where it is, and that every ray meets.
    pub fn new(geometry: Geometry) -> Self {
        let transform = [[1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0]];
        Self { geometry, transform, custom_index: 0, mask: 0xff, hit_group: 0, is_opaque: true }
    }

    /// The bytes of a `VkAccelerationStructureInstanceKHR`, whose geometry is built at `address`.
    fn encode(&self, address: u64) -> Vec<u8> {
        let words = [self.custom_index | u32::from(self.mask) << 24, self.hit_group];
        let words = words.map(u32::to_ne_bytes);
        [&bytes_of(self.transform.as_flattened()), words.as_flattened(), &address.to_ne_bytes()]
            .concat()
    }
}

/// The alignment that suits any input of a build.
const INPUT_ALIGNMENT: u32 = 16;

fn bytes_of(floats: &[f32]) -> Vec<u8> {
    floats.iter().flat_map(|float| float.to_ne_bytes()).collect()
}

impl Session<'_> {
    /// Builds a scene of at least one instance.
    pub fn scene(&mut self, instances: &[Instance]) -> Result<Scene, Error> {
        self.device.require(Capability::AccelerationStructure)?;
        let mut records = Vec::new();
        for instance in instances {
            let fits = (instance.custom_index | instance.hit_group) >> 24 == 0;
            ensure(fits, "an instance's custom index and hit group have 24 bits")?;
            records.extend(instance.encode(self.objects.bottom_level(instance)?));
        }
        let instances_data = vk::AccelerationStructureGeometryInstancesDataKHR::default()
            .data(self.objects.input(&records)?);
        let geometry = vk::AccelerationStructureGeometryKHR::default()
            .geometry_type(vk::GeometryTypeKHR::INSTANCES)
            .geometry(vk::AccelerationStructureGeometryDataKHR { instances: instances_data });
        let (structure, _) = self.objects.build(Level::TOP_LEVEL, geometry, instances.len())?;
        self.scenes.push(structure);
        Ok(Scene(self.scenes.len() - 1))
    }
}

impl Objects<'_> {
    fn input(&mut self, bytes: &[u8]) -> Result<vk::DeviceOrHostAddressConstKHR, Error> {
        ensure(!bytes.is_empty(), "a scene or an instance cannot be empty")?;
        let device_address = self.upload_aligned(bytes, INPUT_ALIGNMENT)?;
        Ok(vk::DeviceOrHostAddressConstKHR { device_address })
    }

    /// Builds an instance's geometry, and gives its address.
    fn bottom_level(&mut self, instance: &Instance) -> Result<u64, Error> {
        use vk::{AccelerationStructureGeometryDataKHR as Data, GeometryFlagsKHR as Flags};
        let (kind, data, count) = match &instance.geometry {
            Geometry::Triangles(corners) => {
                let triangles = vk::AccelerationStructureGeometryTrianglesDataKHR::default()
                    .vertex_format(vk::Format::R32G32B32_SFLOAT)
                    .vertex_data(self.input(&bytes_of(corners.as_flattened().as_flattened()))?)
                    .vertex_stride(12)
                    .max_vertex(3 * corners.len() as u32 - 1)
                    .index_type(vk::IndexType::NONE_KHR);
                (vk::GeometryTypeKHR::TRIANGLES, Data { triangles }, corners.len())
            }
            Geometry::Boxes(corners) => {
                let aabbs = vk::AccelerationStructureGeometryAabbsDataKHR::default()
                    .data(self.input(&bytes_of(corners.as_flattened().as_flattened()))?)
                    .stride(24);
                (vk::GeometryTypeKHR::AABBS, Data { aabbs }, corners.len())
            }
        };
        // A test can only count the calls of an any-hit shader if none is repeated.
        let flags = match instance.is_opaque {
            true => Flags::OPAQUE,
            false => Flags::NO_DUPLICATE_ANY_HIT_INVOCATION,
        };
        let geometry = vk::AccelerationStructureGeometryKHR::default().geometry_type(kind);
        Ok(self.build(Level::BOTTOM_LEVEL, geometry.geometry(data).flags(flags), count)?.1)
    }

    /// A structure of `count` primitives or instances, and its address.
    fn build(
        &mut self,
        level: Level,
        geometry: vk::AccelerationStructureGeometryKHR,
        count: usize,
    ) -> Result<(vk::AccelerationStructureKHR, u64), Error> {
        let (device, geometries, count) = (self.device, [geometry], count as u32);
        let extension = acceleration_structure::Device::new(&device.instance, &device.raw);
        let info = vk::AccelerationStructureBuildGeometryInfoKHR::default().ty(level);
        let (info, mut sizes) = (info.geometries(&geometries), Default::default());
        let on_device = vk::AccelerationStructureBuildTypeKHR::DEVICE;
        // SAFETY: the extension is enabled, and there is a count for the one geometry.
        unsafe {
            extension.get_acceleration_structure_build_sizes(on_device, &info, &[count], &mut sizes)
        };
        let size = sizes.acceleration_structure_size;
        let create = vk::AccelerationStructureCreateInfoKHR::default().ty(level).size(size);
        let create = create.buffer(self.upload(&vec![0; size as usize])?.raw);
        // SAFETY: the buffer is large enough. It was made first, so it is destroyed last.
        let structure = unsafe { extension.create_acceleration_structure(&create, None)? };
        let owner = extension.clone();
        // SAFETY: this runs once, after all work has ended.
        self.on_drop(move || unsafe { owner.destroy_acceleration_structure(structure, None) });

        let alignment = device
            .properties_as::<vk::PhysicalDeviceAccelerationStructurePropertiesKHR>()
            .min_acceleration_structure_scratch_offset_alignment;
        let mut scratch = Objects::new(device);
        let room = vec![0; sizes.build_scratch_size as usize];
        let device_address = scratch.upload_aligned(&room, alignment)?;
        let info = info.scratch_data(vk::DeviceOrHostAddressKHR { device_address });
        let info = info.dst_acceleration_structure(structure);
        let range = vk::AccelerationStructureBuildRangeInfoKHR::default().primitive_count(count);
        // SAFETY: recording has begun, the inputs hold `count` items, and the sizes are the driver's.
        scratch.submit(|commands| unsafe {
            extension.cmd_build_acceleration_structures(commands, &[info], &[&[range]])
        })?;
        let query = vk::AccelerationStructureDeviceAddressInfoKHR::default();
        let query = query.acceleration_structure(structure);
        // SAFETY: the structure is live, and its buffer has an address.
        Ok((structure, unsafe { extension.get_acceleration_structure_device_address(&query) }))
    }
}
