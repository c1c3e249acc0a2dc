//! What a shader tells the driver about its inputs, outputs and resources, whatever variables hold them.

use super::*;

/// One component that passes between stages.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Wire {
    /// One at a location.
    Location {
        /// The location.
        location: u32,
        /// From 0 to 3.
        component: u32,
        /// 1 for the second source of a blend, and otherwise 0.
        index: u32,
    },
    /// A built-in, and the index of one of its components.
    BuiltIn(BuiltIn, u32),
    /// A clip or cull distance, by its index.
    Distance(DistanceKind, u32),
}

/// The [`Decoration`]s that change what a wire carries.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Manner {
    flags: u8,
    pub(crate) stream: u32,
    is_relaxed: bool,
    /// The buffer that captures it, and its stride.
    capture: Option<(u32, u32)>,
}

impl Manner {
    const FLAGS: [Decoration; 7] = {
        use Decoration::*;
        [Flat, NoPerspective, Centroid, Sample, Patch, Invariant, PerPrimitive]
    };

    /// Whether a built-in is flat, or belongs to a patch, is not up to the shader.
    pub(crate) fn of(link: Link, decorations: &[Decoration]) -> Self {
        let has = |flag: &Decoration| {
            decorations.contains(flag)
                && !matches!(
                    (link, flag),
                    (
                        Link::BuiltIn(_),
                        Decoration::Flat | Decoration::Patch | Decoration::PerPrimitive
                    )
                )
        };
        let flags =
            Self::FLAGS.iter().rev().fold(0, |flags, flag| flags << 1 | u8::from(has(flag)));
        let stream = |said: &Decoration| {
            if let Decoration::Stream(stream) = *said { Some(stream) } else { None }
        };
        let capture = |said: &Decoration| match *said {
            Decoration::Captured(buffer, stride, _) => Some((buffer, stride)),
            _ => None,
        };
        Self {
            flags,
            stream: decorations.iter().find_map(stream).unwrap_or(0),
            is_relaxed: decorations.contains(&Decoration::Relaxed),
            capture: decorations.iter().find_map(capture),
        }
    }

    /// Whether it is the same as an `old` one, or only more precise.
    pub fn stands_for(self, old: Self) -> bool {
        old == Self { is_relaxed: self.is_relaxed || old.is_relaxed, ..self }
    }
}

impl std::fmt::Debug for Manner {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let flags = (0..)
            .zip(Self::FLAGS)
            .filter(|(bit, _)| self.flags >> bit & 1 == 1)
            .map(|(_, flag)| flag);
        f.debug_list()
            .entries(flags.chain((self.stream > 0).then_some(Decoration::Stream(self.stream))))
            .entries(self.is_relaxed.then_some(Decoration::Relaxed))
            .entries(self.capture.map(|capture| ("Captured", capture)))
            .finish()
    }
}

/// A wire, with what it carries and how.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Carrier {
    pub wire: Wire,
    pub scalar: Scalar,
    pub manner: Manner,
}

impl Carrier {
    /// Whether it is the same in all the fragments of a primitive.
    pub fn is_per_primitive(self) -> bool {
        use BuiltIn::*;
        self.manner.flags & (1 | 1 << 6) != 0
            || matches!(
                self.wire,
                Wire::BuiltIn(PrimitiveId | Layer | ViewportIndex | FrontFacing, _)
            )
    }
}

/// Ties one component of a variable to a wire.
pub struct Pin {
    pub(crate) byte: u32,
    pub(crate) vertex: u32,
    /// What the variable holds.
    pub(crate) held: Scalar,
    pub(crate) carrier: Carrier,
}

/// Something that the application binds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bound {
    /// A buffer.
    Buffer(BufferKind),
    /// An image, with its index if it is an input attachment. Drivers ignore its hint of depth, so it has none.
    Image(Binding, Image, Option<u32>),
}

/// What a shader tells the driver about its inputs, outputs and resources.
#[derive(Clone, Debug, Default)]
pub struct Interface {
    /// Each wire, after its direction and its vertex.
    pub wires: Vec<(Direction, u32, Carrier)>,
    /// Each buffer and image.
    pub resources: Vec<(Bound, Vec<Qualifier>)>,
}

impl Interface {
    /// That of a shader in any IR. It is empty if the interpreter cannot hold the shader's variables.
    pub fn of(program: &dyn Program) -> Self {
        let header = program.shader_header();
        let mut world = Simulation::new(header.clone(), Inputs::default(), 1);
        world.interface = Some(Self::default());
        let mut host = Host::new(header, world);
        let is_whole = Thread::start(program, &mut Memory::default(), &mut host).is_ok();
        simulation(&mut host).interface.take().filter(|_| is_whole).unwrap_or_default()
    }
}
