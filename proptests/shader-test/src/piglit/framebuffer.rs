//! The window, and the framebuffers that `fb` binds. Row 0 of each is OpenGL's bottom row.

use super::Test;
use super::formats::{RGBA8, format};
use super::require::Requirements;
use super::textures::TARGETS;
use crate::executor::Executor;
use crate::words::Words;
use crate::{Outcome, fail};
use nanoshade_vulkan::{Filter, Format, ImageInfo, Region, Shape, Targets, View};

#[derive(Clone)]
pub struct Framebuffer {
    pub targets: Targets,
    pub size: [u32; 2],
}

impl Framebuffer {
    pub fn colour(&self) -> Outcome<&View> {
        Ok(self
            .targets
            .colours
            .first()
            .and_then(Option::as_ref)
            .ok_or("there is no colour buffer")?)
    }

    pub fn depth(&self) -> Outcome<&View> {
        Ok(self.targets.depth.as_ref().ok_or("there is no depth buffer")?)
    }
}

pub struct Framebuffers {
    window: Framebuffer,
    pub draw: Framebuffer,
    pub read: Framebuffer,
    /// `clear` clears only what has been given a value.
    pub clear_colour: Option<[f64; 4]>,
    pub clear_depth: Option<f64>,
}

impl Framebuffers {
    pub fn new(executor: &mut Executor, required: &Requirements) -> Outcome<Self> {
        let size @ [width, height] = required.size;
        let mut image =
            |format| executor.image(ImageInfo::new(Shape::TYPE_2D, format, [width, height, 1]));
        let colours = vec![Some(image(RGBA8)?)];
        let depth = required.depth_buffer.then(|| image(Format::DEPTH)).transpose()?;
        let window = Framebuffer { targets: Targets { colours, depth }, size };
        Ok(Framebuffers {
            draw: window.clone(),
            read: window.clone(),
            window,
            clear_colour: None,
            clear_depth: None,
        })
    }

    pub fn window_size(&self) -> [u32; 2] {
        self.window.size
    }
}

impl Test<'_> {
    pub fn clear(&mut self) -> Outcome {
        let Framebuffers { draw, clear_colour, clear_depth, .. } = &self.framebuffers;
        let colours = draw.targets.colours.iter().map(|view| view.as_ref().zip(*clear_colour));
        let depth = draw.targets.depth.as_ref().zip(clear_depth.map(|depth| [depth; 4]));
        for (view, values) in colours.chain([depth]).flatten() {
            self.executor.session.clear(view, values)?;
        }
        Ok(())
    }

    pub fn bind_framebuffer(&mut self, words: &mut Words) -> Outcome {
        let (draws, reads) = words
            .eat_one_of(&[("draw", (true, false)), ("read", (false, true))])
            .unwrap_or((true, true));
        let framebuffer = if words.eat("winsys") {
            self.framebuffers.window.clone()
        } else {
            let colours = self.attachments(words)?;
            let last = colours.iter().flatten().next_back().ok_or("there is no attachment")?;
            let [width, height, _] =
                self.executor.session.info(last.image).level(last.levels.start).size;
            Framebuffer { targets: Targets { colours, depth: None }, size: [width, height] }
        };
        if draws {
            self.framebuffers.draw = framebuffer.clone();
        }
        if reads {
            self.framebuffers.read = framebuffer;
        }
        Ok(())
    }

    fn attachments(&mut self, words: &mut Words) -> Outcome<Vec<Option<View>>> {
        let first_level =
            |unit| self.textures.newest(unit).map(|view| View { levels: 0..1, ..view });
        let view = if words.eat("tex 2d") {
            return words.remaining(|words| {
                (!words.eat("-1")).then(|| first_level(words.integer()?)).transpose()
            });
        } else if words.eat("tex layered") {
            let view = first_level(words.integer()?)?;
            View {
                shape: if view.shape == Shape::TYPE_1D_ARRAY {
                    view.shape
                } else {
                    Shape::TYPE_2D_ARRAY
                },
                ..view
            }
        } else if words.eat("tex slice") {
            let is_line = matches!(words.one_of(&TARGETS)?, Shape::TYPE_1D | Shape::TYPE_1D_ARRAY);
            let [unit, level, layer] = words.integers()?;
            let (levels, layers) = (level..level.saturating_add(1), layer..layer.saturating_add(1));
            View {
                levels,
                layers,
                shape: if is_line { Shape::TYPE_1D } else { Shape::TYPE_2D },
                ..first_level(unit)?
            }
        } else if words.eat("ms") {
            let ((format, _), [width, height, samples]) = (format(words)?, words.integers()?);
            // OpenGL may give more samples than it is asked for, and every device has four.
            let samples = if samples == 0 { 1 } else { samples.max(4) };
            self.executor.image(ImageInfo {
                samples,
                ..ImageInfo::new(Shape::TYPE_2D, format, [width, height, 1])
            })?
        } else {
            return fail("unknown command");
        };
        Ok(vec![Some(view)])
    }

    pub fn blit(&mut self, words: &mut Words) -> Outcome {
        let is_depth = words.one_of(&[("color", false), ("depth", true)])?;
        let filter = words.one_of(&[("nearest", Filter::NEAREST), ("linear", Filter::LINEAR)])?;
        let [from, to] = [&self.framebuffers.read, &self.framebuffers.draw].map(|framebuffer| {
            let view = if is_depth { framebuffer.depth() } else { framebuffer.colour() }?;
            let (origin, [width, height]) = ([0, 0, view.layers.start], framebuffer.size);
            Outcome::Ok((
                view.image,
                Region { level: view.levels.start, origin, size: [width, height, 1] },
            ))
        });
        Ok(self.executor.session.blit(from?, to?, filter)?)
    }
}
