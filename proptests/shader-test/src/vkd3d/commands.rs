//! The commands of a `[test]` section.

use super::Test;
use super::probes::{TYPES, encode};
use super::resources::{COMPARISONS, Stored, slot};
use crate::executor::zeros;
use crate::judges::FixedFunctions;
use crate::words::Words;
use crate::{Outcome, fail};
use nanoshade_vulkan::{Filter, View};

impl Test<'_> {
    pub fn command(&mut self, words: &mut Words) -> Outcome {
        match words.word()? {
            "uniform" => self.uniform(words)?,
            "draw" => self.draw(words)?,
            "dispatch" => self.dispatch(words)?,
            "probe" => self.probe(words)?,
            "clear" => {
                let (view, mut values) = (self.image(words)?, [0.0; 4]);
                values
                    .iter_mut()
                    .zip(words.remaining(Words::float)?)
                    .for_each(|(old, new)| *old = new);
                self.executor.session.clear(&view, values)?;
            }
            "copy" => self.copy(words)?,
            "depth" => self.state.depth_function = Some(words.one_of(&COMPARISONS)?),
            "depth-bounds" => {
                self.state.depth_bounds =
                    Some(words.floats()?.map(|bound| (bound as f32).to_bits()))
            }
            "sample" if words.eat("mask") => self.state.masked_samples = !words.integer::<u32>()?,
            "viewport" => drop(self.state.viewports.insert(words.integer()?, words.floats()?)),
            "alpha" if words.eat("test") => {
                const OPERATORS: [&str; 8] = ["false", "<", "==", "<=", ">", "!=", ">=", "true"];
                let operator = OPERATORS[words.one_of(&COMPARISONS)?.as_raw() as usize];
                let limit = words.peek().map(|_| words.float()).transpose()?;
                self.fixed().alpha_test = Some(
                    limit.map_or(operator.into(), |limit| format!("alpha {operator} {limit:?}")),
                );
            }
            "clip-plane" => {
                self.fixed().clip_planes.insert(words.integer()?, words.floats()?);
            }
            "point-size" => self.fixed().point_size = Some(words.floats()?),
            "point-sprite" => {
                self.fixed().has_sprites = words.one_of(&[("on", true), ("off", false)])?
            }
            _ => return fail("unknown command"),
        }
        Ok(())
    }

    /// Direct3D 9's fixed functions are part of the program, which must then be made again.
    fn fixed(&mut self) -> &mut FixedFunctions {
        self.shaders.programs[0] = None;
        &mut self.executor.judges.fixed
    }

    fn uniform(&mut self, words: &mut Words) -> Outcome {
        let (start, (format, lanes)) =
            (words.integer::<u32>()? as usize * 4, words.one_of(&TYPES)?);
        let bytes =
            (0..lanes).map(|_| encode(words, format)).collect::<Outcome<Vec<_>>>()?.concat();
        let (uniforms, end) = (&mut self.resources.uniforms, zeros(start + bytes.len())?.len());
        uniforms.resize(end.next_multiple_of(16).max(uniforms.len()), 0);
        uniforms[start..end].copy_from_slice(&bytes);
        Ok(())
    }

    fn image(&mut self, words: &mut Words) -> Outcome<View> {
        match self.resources.get(&mut self.executor, slot(words)?.ok_or("expected a resource")?)? {
            Stored::Image(view) => Ok(view),
            Stored::Buffer { .. } => fail("it is not an image"),
        }
    }

    fn copy(&mut self, words: &mut Words) -> Outcome {
        let [from, to] = [self.image(words)?, self.image(words)?]
            .map(|view| (view.image, self.executor.session.info(view.image).level(0)));
        Ok(self.executor.session.blit(from, to, Filter::NEAREST)?)
    }
}
