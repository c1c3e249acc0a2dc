//! Checking the pixels of the read framebuffer.

use super::Test;
use crate::Outcome;
use crate::executor::{mismatch, probe};
use crate::words::Words;

impl Test<'_> {
    /// In a relative probe, places and sizes are shares of the framebuffer.
    pub fn probe(&mut self, words: &mut Words, is_relative: bool) -> Outcome {
        let framebuffer = &self.framebuffers.read;
        let (is_all, is_rectangle) = (words.eat("all"), words.eat("rect"));
        let channels =
            words.eat_one_of(&[("rgba", 4), ("rgb", 3), ("depth", 1)]).ok_or("unknown command")?;
        let tolerance = if words.eat("int") { [0.0; 4] } else { self.tolerance };
        let scale = framebuffer.size.map(|size| if is_relative { size as f32 } else { 1.0 });
        let mut pair = || {
            words
                .floats::<2>()
                .map(|pair| [0, 1].map(|axis| (pair[axis] as f32 * scale[axis]) as u32))
        };
        let ([x, y], size) = if is_all {
            ([0, 0], framebuffer.size)
        } else if is_rectangle {
            (pair()?, pair()?)
        } else if is_relative {
            let place = pair()?;
            ([0, 1].map(|axis| place[axis].min(framebuffer.size[axis] - 1)), [1, 1])
        } else {
            (pair()?, [1, 1])
        };
        let expected = (0..channels).map(|_| words.float()).collect::<Outcome<Vec<_>>>()?;
        let view = if channels == 1 { framebuffer.depth() } else { framebuffer.colour() }?;
        probe(&mut self.executor.session, view, [x, y, 0], size, |texel| {
            let actual = view.format.decode(texel);
            let is_close = |at: usize| {
                let (expected, actual) = (expected[at] as f32, actual[at] as f32);
                expected == actual || (expected - actual).abs() <= tolerance[at] as f32
            };
            (!(0..channels).all(is_close))
                .then(|| mismatch(&expected, &actual.map(|value| value as f32)[..channels]))
        })
    }
}
