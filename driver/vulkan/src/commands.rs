//! Submitting work, and waiting for it.

use crate::Error;
use crate::device::Objects;
use ash::vk;
use std::sync::PoisonError;
use std::sync::atomic::Ordering;
use std::time::Duration;

/// How long one submission may take.
const TIMEOUT: Duration = Duration::from_secs(60);

impl Objects<'_> {
    /// Runs the commands that `record` writes. Afterwards the host sees all that they wrote.
    pub fn submit(&mut self, record: impl FnOnce(vk::CommandBuffer)) -> Result<(), Error> {
        let (device, raw) = (self.device, &self.device.raw);
        let pool = vk::CommandPoolCreateInfo::default().queue_family_index(device.family);
        let to_host = vk::MemoryBarrier::default()
            .src_access_mask(vk::AccessFlags::MEMORY_WRITE)
            .dst_access_mask(vk::AccessFlags::HOST_READ);
        // SAFETY: only this thread has the pool, whose buffer is recorded between begin and end.
        let (commands, fence) = unsafe {
            let pool =
                self.own(raw.create_command_pool(&pool, None)?, ash::Device::destroy_command_pool);
            let one =
                vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1);
            let commands = raw.allocate_command_buffers(&one)?;
            raw.begin_command_buffer(commands[0], &Default::default())?;
            record(commands[0]);
            let (from, to) = (vk::PipelineStageFlags::ALL_COMMANDS, vk::PipelineStageFlags::HOST);
            raw.cmd_pipeline_barrier(
                commands[0],
                from,
                to,
                Default::default(),
                &[to_host],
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
        let queue = device.queue.lock().unwrap_or_else(PoisonError::into_inner);
        let timeout = Error::Timeout(TIMEOUT.as_secs());
        if device.stuck.load(Ordering::SeqCst) {
            return Err(timeout);
        }
        // SAFETY: the lock gives this thread the queue, and the fence is new.
        let waited = unsafe {
            raw.queue_submit(
                *queue,
                &[vk::SubmitInfo::default().command_buffers(&commands)],
                fence,
            )?;
            raw.wait_for_fences(&[fence], true, TIMEOUT.as_nanos() as u64)
        };
        waited.map_err(|code| {
            device.stuck.store(true, Ordering::SeqCst);
            if code == vk::Result::TIMEOUT { timeout } else { code.into() }
        })
    }
}
