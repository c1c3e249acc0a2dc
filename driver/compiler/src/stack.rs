//! Stacks with room for the deepest nesting that the limits allow, whatever stack the caller has.

use nanopass::limits::STACK_BYTES;
use std::cell::Cell;
use std::panic::resume_unwind;
use std::sync::Mutex;
use std::thread::{Builder, scope};

thread_local! {
    static HAS_ROOM: Cell<bool> = const { Cell::new(false) };
}

/// Runs `work` on `threads` large stacks. If the system gives no thread, it runs on the caller's.
fn spawn(threads: usize, work: impl Fn() + Sync) {
    let with_room = || {
        HAS_ROOM.set(true);
        work();
    };
    scope(|scope| {
        let start = |_| Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, with_room).ok();
        let started: Vec<_> = (0..threads).filter_map(start).collect();
        if started.is_empty() {
            work();
        }
        started
            .into_iter()
            .for_each(|thread| thread.join().unwrap_or_else(|panic| resume_unwind(panic)));
    });
}

pub(crate) fn with_room<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    if HAS_ROOM.get() {
        return work();
    }
    // Switching stacks is much cheaper than starting a thread.
    #[cfg(all(unix, any(target_arch = "x86_64", target_arch = "aarch64")))]
    {
        use corosensei::stack::DefaultStack;
        thread_local! {
            /// A new one would have to fault its pages in again.
            static SPARE: Cell<Option<DefaultStack>> = const { Cell::new(None) };
        }
        if let Some(mut stack) = SPARE.take().or_else(|| DefaultStack::new(STACK_BYTES).ok()) {
            HAS_ROOM.set(true);
            let work = std::panic::AssertUnwindSafe(|| corosensei::on_stack(&mut stack, work));
            let outcome = std::panic::catch_unwind(work);
            HAS_ROOM.set(false);
            SPARE.set(Some(stack));
            return outcome.unwrap_or_else(|panic| resume_unwind(panic));
        }
    }
    on_threads(1, [work].into_iter(), |work| work()).remove(0)
}

/// Does `work` for each item on up to `threads` threads, and gives the results in the items' order.
/// Compiling inside it starts no further threads.
pub fn in_parallel<I, R: Send>(
    threads: usize,
    items: I,
    work: impl Fn(I::Item) -> R + Sync,
) -> Vec<R>
where
    I: IntoIterator<IntoIter: Send>,
{
    let items = items.into_iter();
    match threads.min(items.size_hint().1.unwrap_or(threads)) {
        0 | 1 => with_room(|| items.map(&work).collect()),
        threads => on_threads(threads, items, work),
    }
}

fn on_threads<I: Iterator + Send, R: Send>(
    threads: usize,
    items: I,
    work: impl Fn(I::Item) -> R + Sync,
) -> Vec<R> {
    let (items, results) = (Mutex::new(items.enumerate()), Mutex::new(Vec::new()));
    // A poisoned lock means that another thread has panicked, which `spawn` passes on.
    spawn(threads, || {
        while let Some((position, item)) = items.lock().ok().and_then(|mut items| items.next()) {
            let result = work(item);
            if let Ok(mut results) = results.lock() {
                results.push((position, result));
            }
        }
    });
    let mut results = results.into_inner().unwrap_or_default();
    results.sort_by_key(|&(position, _)| position);
    results.into_iter().map(|(_, result)| result).collect()
}
