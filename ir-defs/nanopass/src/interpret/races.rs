//! Who has touched a byte since all threads last met.

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Touch {
    Read,
    Write,
    Atomic,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Threads {
    #[default]
    None,
    One(u16),
    Several,
}

#[derive(Clone, Copy, Default)]
pub struct History {
    epoch: u32,
    /// For each kind of touch.
    by: [Threads; 3],
}

impl History {
    /// Notes a touch, and says whether it races with an earlier one.
    pub fn races(&mut self, touch: Touch, thread: u16, epoch: u32) -> bool {
        if self.epoch != epoch {
            *self = Self { epoch, ..Self::default() };
        }
        let by_another =
            |kind: Touch| ![Threads::None, Threads::One(thread)].contains(&self.by[kind as usize]);
        let conflicts =
            |earlier: Touch| (earlier != touch || touch == Touch::Write) && by_another(earlier);
        let races = [Touch::Read, Touch::Write, Touch::Atomic].into_iter().any(conflicts);
        self.by[touch as usize] =
            if by_another(touch) { Threads::Several } else { Threads::One(thread) };
        races
    }
}
