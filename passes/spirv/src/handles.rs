//! Images and samplers as values.
//!
//! Vulkan lets no phi or variable hold one, and an `OpSampledImage` must be in the block that uses
//! it. So such a value is only a note of where it comes from, and each use loads it anew.

use crate::internal::*;
use crate::places::Chain;

/// An image, a sampler, or both. By default it is unset.
#[derive(Clone, Default)]
pub(crate) struct Handle {
    source: Source,
    /// The guesses that must hold for `source` to be right.
    guesses: List<usize>,
}

#[derive(Clone, Default, PartialEq)]
enum Source {
    #[default]
    Unset,
    /// It depends on the path that control took.
    Varies,
    Place(Chain),
    /// A texture of this type, from an image and a sampler.
    Combined(TypeId, Box<[Source; 2]>),
    /// The image, of this type, of a texture.
    ImageOf(TypeId, Box<Source>),
}

/// The state of the guess that a loop's parameter keeps its initial handle.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Guess {
    Open,
    ReliedOn(Span),
    Right,
    Wrong,
}

const VARIES: &str = "Vulkan cannot choose between images or samplers at run time, except by \
                      indexing an array of them";

impl Source {
    fn chains(&mut self, visit: &mut dyn FnMut(&mut Chain)) {
        match self {
            Source::Unset | Source::Varies => {}
            Source::Place(chain) => visit(chain),
            Source::Combined(_, parts) => parts.iter_mut().for_each(|part| part.chains(visit)),
            Source::ImageOf(_, texture) => texture.chains(visit),
        }
    }
}

impl Handle {
    pub fn at(chain: Chain) -> Self {
        Self { source: Source::Place(chain), guesses: List::new() }
    }
}

instruction!(Combine, |e, form| {
    let (image, sampler) = (e.handle(form.image)?, e.handle(form.sampler)?);
    let guesses = e.unsettled(&[&image, &sampler]);
    Ok(Handle {
        source: Source::Combined(e.result(), [image.source, sampler.source].into()),
        guesses,
    })
});

instruction!(ImageOf, |e, form| {
    let texture = e.handle(form.texture)?;
    let source = match texture.source {
        Source::Combined(_, parts) => parts[0].clone(),
        source => Source::ImageOf(e.result(), source.into()),
    };
    Ok(Handle { source, ..texture })
});

instruction!(NonUniform, |e, &NonUniform { value }| {
    if e.program.is_opaque(e.result()) {
        let mut handle = e.handle(value)?;
        handle.source.chains(&mut |chain| chain.non_uniform = chain.root.indexing.is_some());
        return Ok(Known::Handle(handle.into()));
    }
    let copy = e.apply(Code::CopyObject, &[value], &[])?;

    Ok(Known::Id(e.mark_non_uniform(copy, true)))
});

impl Emitter<'_> {
    pub(crate) fn holds_handles(&self, ty: TypeId) -> bool {
        self.program.is_opaque(self.program.innermost(ty))
    }

    pub(crate) fn refuse_handles(&self, ty: TypeId) -> Result<()> {
        if self.holds_handles(ty) {
            return Err(
                self.error("Vulkan cannot copy images or samplers into an array or a variable")
            );
        }
        Ok(())
    }

    fn handle(&self, value: Value) -> Result<Handle> {
        match self.known.get(value.index()) {
            Some(Known::Handle(handle)) => Ok(Handle::clone(handle)),
            _ => Err(self.ill_formed("expected an image or a sampler")),
        }
    }

    pub(crate) fn load_handle(&mut self, handle: &Handle) -> Result<Id> {
        if !self.rely_on(handle) {
            return Err(self.error(VARIES));
        }
        self.load_source(&handle.source).map(|(id, _)| id)
    }

    /// The id, and whether it is non-uniform.
    fn load_source(&mut self, source: &Source) -> Result<(Id, bool)> {
        let (op, ty, parts) = match source {
            Source::Unset => {
                return Err(self.error("an image or a sampler is used before it is set"));
            }
            Source::Varies => return Err(self.error(VARIES)),
            Source::Place(chain) => return Ok((self.load(chain, None)?, chain.non_uniform)),
            Source::ImageOf(ty, texture) if self.is_bare(*ty) => return self.load_source(texture),
            Source::Combined(ty, parts) => (Code::SampledImage, ty, &parts[..]),
            Source::ImageOf(ty, texture) => (Code::Image, ty, std::slice::from_ref(&**texture)),
        };
        let parts = parts.iter().map(|part| self.load_source(part));
        let (ids, marks): (Ids, List<bool>) = parts.collect::<Result<_>>()?;
        let (ty, non_uniform) = (self.ty(*ty)?, marks.contains(&true));
        let id = self.out.value(op, ty, &ids);
        Ok((self.mark_non_uniform(id, non_uniform), non_uniform))
    }

    /// Notes that a handle is used. False if it is already known to be wrong.
    fn rely_on(&mut self, handle: &Handle) -> bool {
        handle.guesses.iter().all(|&guess| {
            if self.guesses[guess] == Guess::Open {
                self.guesses[guess] = Guess::ReliedOn(self.span);
            }
            self.guesses[guess] != Guess::Wrong
        })
    }

    /// The guesses of some handles that may yet matter. One that is wrong is enough.
    fn unsettled(&self, handles: &[&Handle]) -> List<usize> {
        let mut all: List<_> = handles.iter().flat_map(|handle| &handle.guesses).copied().collect();
        match all.iter().copied().find(|&guess| self.guesses[guess] == Guess::Wrong) {
            Some(wrong) => all.retain(|guess| *guess == wrong),
            None => all.retain(|guess| self.guesses[*guess] != Guess::Right),
        }
        all.sort_unstable();
        all.dedup();
        all
    }

    /// The handle where paths meet. Only ids below `start` were made before they parted.
    pub(crate) fn merge_handles(&self, handles: &[&Handle], start: Id) -> Handle {
        let sources = || handles.iter().map(|handle| &handle.source);
        let mut source =
            sources().find(|source| **source != Source::Unset).cloned().unwrap_or(Source::Unset);
        let mut is_usable = sources().all(|other| *other == source || *other == Source::Unset);
        if sources().any(|other| *other == Source::Unset) {
            let dominates = |index: &Id| *index < start || self.constants.has(*index);
            source.chains(&mut |chain| is_usable &= chain.indices.iter().all(dominates));
        }
        let source = if is_usable { source } else { Source::Varies };
        Handle { source, guesses: self.unsettled(handles) }
    }

    /// A loop's parameter, on the guess that it stays `initial`.
    pub(crate) fn guess(&mut self, initial: &Handle) -> Handle {
        let mut guesses = self.unsettled(&[initial]);
        guesses.push(self.guesses.len());
        self.guesses.push(Guess::Open);
        Handle { source: initial.source.clone(), guesses }
    }

    /// Checks a [guess](Self::guess) against the handle that the back edge carries.
    pub(crate) fn settle(&mut self, parameter: &Handle, next: &Handle) -> Result<()> {
        let Some(&guess) = parameter.guesses.last() else { return Ok(()) };
        let before = self.guesses[guess];
        let stays = next.source == parameter.source || next.source == Source::Unset;
        self.guesses[guess] = match before {
            _ if stays && self.rely_on(next) => Guess::Right,
            Guess::ReliedOn(span) => return Err(nanopass::Diagnostic::error(span, VARIES)),
            _ => Guess::Wrong,
        };
        Ok(())
    }
}
