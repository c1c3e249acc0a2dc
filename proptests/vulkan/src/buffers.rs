//! Buffers, which the host can always see.

use crate::device::Objects;
use crate::{Buffer, Capability, Device, Error, Session, ensure};
use ash::vk;
use std::sync::atomic::Ordering;

/// A buffer, and where it is mapped.
#[derive(Clone, Copy)]
pub(crate) struct Mapped {
    pub raw: vk::Buffer,
    pub size: usize,
    pub start: *mut u8,
}

impl Mapped {
    fn address(&self, device: &Device) -> Result<u64, Error> {
        device.require(Capability::BufferAddress)?;
        let info = vk::BufferDeviceAddressInfo::default().buffer(self.raw);
        // SAFETY: on such a device every buffer, and its memory, is made to have an address.
        Ok(unsafe { device.raw.get_buffer_device_address(&info) })
    }
}

impl Objects<'_> {
    /// The address of a copy of `bytes`, which is a multiple of `alignment`.
    pub fn upload_aligned(&mut self, bytes: &[u8], alignment: u32) -> Result<u64, Error> {
        let alignment = alignment.max(1);
        let buffer = self.upload(&vec![0; bytes.len() + alignment as usize])?;
        let start = buffer.address(self.device)?;
        let aligned = start.next_multiple_of(alignment.into());
        // SAFETY: less than `alignment` is skipped, so the mapping holds all the bytes.
        unsafe {
            let place = buffer.start.add((aligned - start) as usize);
            place.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len());
        }
        Ok(aligned)
    }

    /// A buffer for any use, which holds `bytes`.
    pub fn upload(&mut self, bytes: &[u8]) -> Result<Mapped, Error> {
        use vk::BufferUsageFlags as Usage;
        ensure(!bytes.is_empty(), "a buffer cannot be empty")?;
        let raw = &self.device.raw;
        let usage = Usage::UNIFORM_BUFFER
            | Usage::STORAGE_BUFFER
            | Usage::UNIFORM_TEXEL_BUFFER
            | Usage::STORAGE_TEXEL_BUFFER
            | Usage::VERTEX_BUFFER
            | Usage::INDEX_BUFFER
            | Usage::TRANSFER_SRC
            | Usage::TRANSFER_DST;
        let optional = [
            (Capability::BufferAddress, Usage::SHADER_DEVICE_ADDRESS),
            (Capability::AccelerationStructure, Usage::ACCELERATION_STRUCTURE_STORAGE_KHR),
            (
                Capability::AccelerationStructure,
                Usage::ACCELERATION_STRUCTURE_BUILD_INPUT_READ_ONLY_KHR,
            ),
            (Capability::RayTracing, Usage::SHADER_BINDING_TABLE_KHR),
        ];
        let supported = optional.into_iter().filter(|row| self.device.supports(row.0));
        let usage = supported.fold(usage, |all, row| all | row.1);
        let info = vk::BufferCreateInfo::default().size(bytes.len() as u64).usage(usage);
        // SAFETY: the size is not zero.
        let (buffer, needs) = unsafe {
            let buffer = self.own(raw.create_buffer(&info, None)?, ash::Device::destroy_buffer);
            (buffer, raw.get_buffer_memory_requirements(buffer))
        };
        let coherent =
            vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT;
        let memory = self.allocate(needs, coherent)?;
        // SAFETY: the memory meets the buffer's needs, so its mapping holds all the bytes.
        unsafe {
            raw.bind_buffer_memory(buffer, memory, 0)?;
            let start = raw.map_memory(memory, 0, vk::WHOLE_SIZE, Default::default())?.cast::<u8>();
            start.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len());
            Ok(Mapped { raw: buffer, size: bytes.len(), start })
        }
    }
}

impl Session<'_> {
    /// A buffer for any use, which holds `bytes`.
    pub fn buffer(&mut self, bytes: &[u8]) -> Result<Buffer, Error> {
        self.buffers.push(self.objects.upload(bytes)?);
        Ok(Buffer(self.buffers.len() - 1))
    }

    /// Where shaders find a buffer's first byte, if they are given this number as a pointer.
    pub fn address(&self, buffer: Buffer) -> Result<u64, Error> {
        self.buffers[buffer.0].address(self.device)
    }

    /// A buffer's contents, to read or to change.
    pub fn bytes(&mut self, buffer: Buffer) -> Result<&mut [u8], Error> {
        if self.device.stuck.load(Ordering::SeqCst) {
            Objects::new(self.device).submit(|_| {})?;
        }
        let Mapped { start, size, .. } = self.buffers[buffer.0];
        // SAFETY: the mapping is coherent and lives as long as the session. The session's work has
        // ended, and the borrow keeps more from starting.
        Ok(unsafe { std::slice::from_raw_parts_mut(start, size) })
    }
}
