//! The instance and the device, and the lifetimes of what is made on them.

use crate::Error;
use ash::vk;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

/// A Vulkan device with one queue. Threads may share it.
pub struct Device {
    pub(crate) raw: ash::Device,
    pub(crate) queue: Mutex<vk::Queue>,
    pub(crate) family: u32,
    pub(crate) properties: vk::PhysicalDeviceProperties,
    pub(crate) memory: vk::PhysicalDeviceMemoryProperties,
    /// Work timed out and may still be running, so nothing can be destroyed any more.
    pub(crate) stuck: AtomicBool,
    instance: ash::Instance,
    /// Keeps the loader in memory.
    _entry: ash::Entry,
}

impl Device {
    /// Opens a device. One that runs on the CPU, as lavapipe does, is preferred, because it gives
    /// the same results on every machine.
    pub fn new() -> Result<Device, Error> {
        // SAFETY: the system's Vulkan loader is sound to load, and `_entry` outlives all calls.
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
            let family =
                families.iter().position(|of| of.queue_flags.contains(vk::QueueFlags::COMPUTE));
            Some((physical, properties, family? as u32))
        });
        let (physical, properties, family) = candidates
            .min_by_key(|(_, properties, _)| properties.device_type != vk::PhysicalDeviceType::CPU)
            .ok_or_else(|| Error::NoDriver("no device can compute".into()))?;

        let mut features_11 = vk::PhysicalDeviceVulkan11Features::default();
        let mut features_12 = vk::PhysicalDeviceVulkan12Features::default();
        let mut features = vk::PhysicalDeviceFeatures2::default();
        if properties.api_version >= vk::API_VERSION_1_2 {
            features = features.push_next(&mut features_11).push_next(&mut features_12);
        }
        // All that the device has is enabled. Every device has robust buffer access.
        // SAFETY: the instance is of Vulkan 1.3, and the chain has only what the device knows.
        unsafe { instance.get_physical_device_features2(physical, &mut features) };
        let queues = [vk::DeviceQueueCreateInfo::default()
            .queue_family_index(family)
            .queue_priorities(&[1.0])];
        let info =
            vk::DeviceCreateInfo::default().queue_create_infos(&queues).push_next(&mut features);
        // SAFETY: the family and the features are the device's own, and one queue is asked for.
        let (queue, raw, memory) = unsafe {
            let raw = instance.create_device(physical, &info, None)?;
            let memory = instance.get_physical_device_memory_properties(physical);
            (Mutex::new(raw.get_device_queue(family, 0)), raw, memory)
        };
        let stuck = AtomicBool::new(false);
        Ok(Device { raw, queue, family, properties, memory, stuck, instance, _entry: entry })
    }

    /// What the driver calls the device.
    pub fn name(&self) -> String {
        self.properties.device_name_as_c_str().unwrap_or_default().to_string_lossy().into_owned()
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        if *self.stuck.get_mut() {
            return std::mem::forget(self._entry.clone());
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
        self.destructors.push(Box::new(move || unsafe { destroy(raw, handle, None) }));
        handle
    }
}

impl Drop for Objects<'_> {
    fn drop(&mut self) {
        if !self.device.stuck.load(Ordering::SeqCst) {
            self.destructors.drain(..).rev().for_each(|destroy| destroy());
        }
    }
}
