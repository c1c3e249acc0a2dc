//! Submitting work, and waiting for it.

use crate::Error;
use crate::device::Objects;
use ash::vk;
use std::sync::PoisonError;
use std::sync::atomic::Ordering;

impl Objects<'_> {
    /// Runs the commands that `record` writes. Afterwards the host and later commands see all that they wrote.
    pub fn submit(&mut self, record: impl FnOnce(vk::CommandBuffer)) -> Result<(), Error> {
        let (device, raw) = (self.device, &self.device.raw);
        let pool = vk::CommandPoolCreateInfo::default().queue_family_index(device.family);
        let to_all = vk::MemoryBarrier::default()
            .src_access_mask(vk::AccessFlags::MEMORY_WRITE)
            .dst_access_mask(
                vk::AccessFlags::HOST_READ
                    | vk::AccessFlags::MEMORY_READ
                    | vk::AccessFlags::MEMORY_WRITE,
            );
        // SAFETY: only this thread has the pool, whose buffer is recorded between begin and end.
        let (commands, fence) = unsafe {
            let pool =
                self.own(raw.create_command_pool(&pool, None)?, ash::Device::destroy_command_pool);
            let one =
                vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1);
            let commands = raw.allocate_command_buffers(&one)?;
            raw.begin_command_buffer(commands[0], &Default::default())?;
            record(commands[0]);
            let from = vk::PipelineStageFlags::ALL_COMMANDS;
            let to = from | vk::PipelineStageFlags::HOST;
            raw.cmd_pipeline_barrier(
                commands[0],
                from,
                to,
                Default::default(),
                &[to_all],
                &[],
                &[],
            );
            raw.end_command_buffer(commands[0])?;
            (
                commands,
                self.own(raw.create_fence(&Default::default(), None)?, ash::Device::destroy_fence),
            )
        };
        // The lock is held while waiting, so that no thread's time runs out behind another's work.
        let mut queue = device.queue.lock().unwrap_or_else(PoisonError::into_inner);
        let nanoseconds = u64::try_from(device.timeout.as_nanos()).unwrap_or(u64::MAX);
        if let Some(overdue) = queue.overdue {
            // SAFETY: the fence was never destroyed, since its work had timed out.
            unsafe { raw.wait_for_fences(&[overdue], true, nanoseconds) }.or(Err(Error::Busy))?;
            queue.overdue = None;
            device.stuck.store(false, Ordering::SeqCst);
        }
        let submit = vk::SubmitInfo::default().command_buffers(&commands);
        // SAFETY: the lock gives this thread the queue, and the fence is new.
        let waited = unsafe {
            raw.queue_submit(queue.raw, &[submit], fence)?;
            raw.wait_for_fences(&[fence], true, nanoseconds)
        };
        waited.map_err(|code| {
            queue.overdue = Some(fence);
            device.stuck.store(true, Ordering::SeqCst);
            self.leak();
            match code {
                vk::Result::TIMEOUT => Error::Timeout(device.timeout.as_secs()),
                code => code.into(),
            }
        })
    }
}
