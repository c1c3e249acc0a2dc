//! The instance and the device, and the lifetimes of what is made on them.

use crate::capabilities::{FeatureChain, Optional};
use crate::{Capability, Error};
use ash::vk;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

/// A Vulkan device with one queue. Threads may share it.
pub struct Device {
    pub(crate) raw: ash::Device,
    pub(crate) queue: Mutex<Queue>,
    pub(crate) family: u32,
    pub(crate) properties: vk::PhysicalDeviceProperties,
    pub(crate) memory: vk::PhysicalDeviceMemoryProperties,
    pub(crate) has: Optional,
    pub(crate) timeout: Duration,
    /// Work timed out and may still be running, so nothing can be destroyed for now.
    pub(crate) stuck: AtomicBool,
    pub(crate) instance: ash::Instance,
    pub(crate) physical: vk::PhysicalDevice,
    features: vk::PhysicalDeviceFeatures,
    /// Keeps the loader in memory.
    pub(crate) entry: ash::Entry,
}

pub(crate) struct Queue {
    pub raw: vk::Queue,
    /// The fence of the work that timed out.
    pub overdue: Option<vk::Fence>,
}

impl Device {
    /// Opens a device. One that runs on the CPU, as lavapipe does, is preferred, because it gives
    /// the same results on every machine.
    pub fn new() -> Result<Device, Error> {
        // SAFETY: the system's Vulkan loader is sound to load, and `entry` outlives all calls.
        let entry = unsafe { ash::Entry::load() }.map_err(|e| Error::NoDriver(e.to_string()))?;
        let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
        let info = vk::InstanceCreateInfo::default().application_info(&application);
        // SAFETY: `info` is complete, and borrows only locals that outlive the call.
        let instance = unsafe { entry.create_instance(&info, None) }
            .map_err(|code| Error::NoDriver(format!("{code:?}")))?;
        Self::open(entry.clone(), instance.clone()).inspect_err(|_| {
            // SAFETY: `open` failed, so no device was made from the instance.
            unsafe { instance.destroy_instance(None) }
        })
    }

    fn open(entry: ash::Entry, instance: ash::Instance) -> Result<Device, Error> {
        // SAFETY: the instance is live.
        let physicals = unsafe { instance.enumerate_physical_devices() }
            .map_err(|code| Error::NoDriver(format!("{code:?}")))?;
        let candidates = physicals.into_iter().filter_map(|physical| {
            // SAFETY: the instance gave this handle.
            let (properties, families) = unsafe {
                let properties = instance.get_physical_device_properties(physical);
                (properties, instance.get_physical_device_queue_family_properties(physical))
            };
            let with = |flags| families.iter().position(|of| of.queue_flags.contains(flags));
            let family = with(vk::QueueFlags::COMPUTE | vk::QueueFlags::GRAPHICS)
                .or_else(|| with(vk::QueueFlags::COMPUTE));
            Some((physical, properties, family? as u32))
        });
        let (physical, properties, family) = candidates
            .min_by_key(|(_, properties, _)| properties.device_type != vk::PhysicalDeviceType::CPU)
            .ok_or_else(|| Error::NoDriver("no device can compute".into()))?;

        // SAFETY: the instance gave this handle.
        let offered = unsafe { instance.enumerate_device_extension_properties(physical)? };
        let mut chain = FeatureChain::default();
        let (mut features, extensions) = chain.link(properties.api_version, &offered);
        // All that the device has is enabled. Every device has robust buffer access.
        // SAFETY: the instance is of Vulkan 1.3, and the chain has only what the device knows.
        unsafe { instance.get_physical_device_features2(physical, &mut features) };
        let core = features.features;
        let queues = [vk::DeviceQueueCreateInfo::default()
            .queue_family_index(family)
            .queue_priorities(&[1.0])];
        let info = vk::DeviceCreateInfo::default()
            .queue_create_infos(&queues)
            .enabled_extension_names(&extensions)
            .push_next(&mut features);
        // SAFETY: the family and the features are the device's own, and one queue is asked for.
        let (queue, raw, memory, families) = unsafe {
            let raw = instance.create_device(physical, &info, None)?;
            let memory = instance.get_physical_device_memory_properties(physical);
            let families = instance.get_physical_device_queue_family_properties(physical);
            (raw.get_device_queue(family, 0), raw, memory, families)
        };
        let has_graphics = families[family as usize].queue_flags.contains(vk::QueueFlags::GRAPHICS);
        let has = chain.summary(&core, has_graphics);
        Ok(Device {
            raw,
            queue: Mutex::new(Queue { raw: queue, overdue: None }),
            family,
            properties,
            memory,
            has,
            timeout: Duration::from_secs(60),
            stuck: AtomicBool::new(false),
            instance,
            physical,
            features: core,
            entry,
        })
    }

    /// Sets how long one command may take. It is a minute at first.
    ///
    /// Vulkan cannot stop work that timed out. Later commands wait for it as long again, and give
    /// [`Error::Busy`] if it has still not ended.
    pub fn set_timeout(&mut self, timeout: Duration) {
        self.timeout = timeout;
    }

    /// The device's limits.
    pub fn limits(&self) -> &vk::PhysicalDeviceLimits {
        &self.properties.limits
    }

    /// The device's features of Vulkan 1.0, which are all enabled.
    pub fn features(&self) -> &vk::PhysicalDeviceFeatures {
        &self.features
    }

    /// The major and minor version of the driver, as Mesa encodes them.
    pub fn driver_version(&self) -> (u32, u32) {
        let version = self.properties.driver_version;
        (version >> 22, vk::api_version_minor(version))
    }

    /// What the driver calls the device.
    pub fn name(&self) -> String {
        self.properties.device_name_as_c_str().unwrap_or_default().to_string_lossy().into_owned()
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        if *self.stuck.get_mut() {
            return std::mem::forget(self.entry.clone());
        }
        // SAFETY: all work has finished, and each `Objects` borrowed the device and so is gone.
        unsafe {
            self.raw.destroy_device(None);
            self.instance.destroy_instance(None);
        }
    }
}

/// An `ash` function that destroys an object.
type Destroy<H> = unsafe fn(&ash::Device, H, Option<&vk::AllocationCallbacks<'_>>);

/// The objects of one run. Dropping it destroys them, newest first.
pub(crate) struct Objects<'a> {
    pub device: &'a Device,
    destructors: Vec<Box<dyn FnOnce() + 'a>>,
}

impl<'a> Objects<'a> {
    pub fn new(device: &'a Device) -> Self {
        Self { device, destructors: Vec::new() }
    }

    /// Takes charge of an object.
    ///
    /// # Safety
    /// `handle` is new, is of this device, and is the kind of object that `destroy` takes.
    pub unsafe fn own<H: Copy + 'a>(&mut self, handle: H, destroy: Destroy<H>) -> H {
        let raw = &self.device.raw;
        // SAFETY: the caller vouches for the handle, and `drop` runs this only once work has ended.
        self.on_drop(move || unsafe { destroy(raw, handle, None) });
        handle
    }

    /// Runs `destroy` in its turn, once all work has ended.
    pub fn on_drop(&mut self, destroy: impl FnOnce() + 'a) {
        self.destructors.push(Box::new(destroy));
    }

    /// Keeps the objects so far alive for good, since the device may still be using them.
    pub fn leak(&mut self) {
        self.destructors.clear();
    }

    /// Memory that meets `needs`, and has the properties `wanted`.
    pub fn allocate(
        &mut self,
        needs: vk::MemoryRequirements,
        wanted: vk::MemoryPropertyFlags,
    ) -> Result<vk::DeviceMemory, Error> {
        let (kind, _) = (0..)
            .zip(self.device.memory.memory_types_as_slice())
            .find(|(index, of)| {
                needs.memory_type_bits >> index & 1 == 1 && of.property_flags.contains(wanted)
            })
            .ok_or(vk::Result::ERROR_OUT_OF_DEVICE_MEMORY)?;
        let mut addressable =
            vk::MemoryAllocateFlagsInfo::default().flags(vk::MemoryAllocateFlags::DEVICE_ADDRESS);
        let mut info =
            vk::MemoryAllocateInfo::default().allocation_size(needs.size).memory_type_index(kind);
        if self.device.supports(Capability::BufferAddress) {
            info = info.push_next(&mut addressable);
        }
        // SAFETY: the type is one of the device's, and the memory is new.
        unsafe {
            let memory = self.device.raw.allocate_memory(&info, None)?;
            Ok(self.own(memory, ash::Device::free_memory))
        }
    }
}

impl Drop for Objects<'_> {
    fn drop(&mut self) {
        if !self.device.stuck.load(Ordering::SeqCst) {
            self.destructors.drain(..).rev().for_each(|destroy| destroy());
        }
    }
}
