//! A stage's inputs and outputs.
//!
//! Whatever its shape, each such variable means a list of pins, one for each of its components. So the
//! interpreter can compare programs whose interfaces are declared in different ways.

use crate::internal::*;
use crate::run::{Carrier, Manner, Pin, Wire};

/// Whether data comes into the stage or leaves it.
#[derive(Field, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Direction {
    /// An input.
    In,
    /// An output.
    Out,
}

/// What connects a variable with another stage.
#[derive(Field, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Link {
    /// The first location.
    Location(u32),
    /// A meaning that the pipeline knows.
    BuiltIn(BuiltIn),
}

/// Something more that is said of an input or an output.
#[derive(Field, Clone, Debug, PartialEq, Eq)]
pub enum Decoration {
    /// It is the provoking vertex's value.
    Flat,
    /// It is interpolated in screen space.
    NoPerspective,
    /// It is interpolated inside the primitive.
    Centroid,
    /// It is interpolated at each sample.
    Sample,
    /// It belongs to a whole patch.
    Patch,
    /// The same code gives the same value in any shader.
    Invariant,
    /// The first component within each location.
    Component(u32),
    /// Which source of dual-source blending.
    Index(u32),
    /// The stream of a geometry shader that it belongs to.
    Stream(u32),
    /// It is a member of a block: the block's name, and then its instance's.
    Member(Name, Name),
    /// The HLSL semantic, for targets that link by it.
    Semantic(Name),
    /// The semantic's name in the case that the source writes it, with no index.
    Spelling(Name),
    /// In a signature of Direct3D, it starts a new register.
    Aligned,
    /// It belongs to a primitive of a mesh, and not to a vertex.
    PerPrimitive,
    /// It may have less precision.
    Relaxed,
    /// It is captured: in this buffer, with this stride, at this offset.
    Captured(u32, u32, u32),
    /// The minimum precision that HLSL gives it.
    MinPrecision(MinPrecision),
}

/// A link, with what is said of it.
#[derive(Field, Clone, Debug, PartialEq, Eq)]
pub struct Port {
    /// What it is connected by.
    pub link: Link,
    /// What else is said of it.
    #[form(named)]
    pub decorations: Vec<Decoration>,
}

impl Port {
    /// The stream of a geometry shader that it belongs to.
    pub fn stream(&self) -> u32 {
        Manner::of(self.link, &self.decorations).stream
    }

    /// What carries each component of a value of type `ty`.
    fn wires(&self, p: &dyn Program, ty: TypeId) -> Vec<Carrier> {
        let column = p.column(p.innermost(ty)).unwrap_or(Scalar::U32.times(1));
        let (lanes, width) = (u32::from(column.lanes), column.scalar.words());
        let (mut first, mut index) = (0, 0);
        for decoration in &self.decorations {
            match *decoration {
                Decoration::Component(component) => first = component,
                Decoration::Index(source) => index = source,
                _ => {}
            }
        }
        let wire = |(scalar, word): (Scalar, u32)| match self.link {
            Link::BuiltIn(built_in) => {
                (Wire::BuiltIn(built_in, word), built_in.ty().element.scalar)
            }
            Link::Location(location) => {
                // A vector of doubles may go on in a second location.
                let (vector, component) =
                    (word / width / lanes, first.saturating_add(word % (width * lanes)));
                let location = location.saturating_add(vector * column.locations() + component / 4);
                let component = component % 4;
                (
                    Wire::Location { location, component, index },
                    if scalar == Scalar::Bool { Scalar::U32 } else { scalar },
                )
            }
        };
        let (wires, manner) = (
            p.components(ty)
                .into_iter()
                .zip(0..)
                .map(|((scalar, _), at)| wire((scalar, at * width))),
            Manner::of(self.link, &self.decorations),
        );
        wires.map(|(wire, scalar)| Carrier { wire, scalar, manner }).collect()
    }
}

/// What the interface variables have in common.
struct Pinned {
    direction: Direction,
    ty: TypeId,
    per_vertex: bool,
}

impl Pinned {
    /// The type that one vertex has.
    fn one_vertex(&self, p: &dyn Program) -> Result<TypeId, String> {
        ensure(
            p.is_plain(self.ty) && p.is_flattenable(self.ty),
            "expected numbers, in a type of a known size",
        )?;
        if self.per_vertex {
            Ok(p.array(self.ty).ok_or("expected an array of vertices")?.0)
        } else {
            Ok(self.ty)
        }
    }

    fn is_shared(&self, p: &dyn Program) -> bool {
        self.direction == Direction::Out && p.stage().shares_outputs()
    }

    /// `wires` gives the first components of a vertex. Any others are padding.
    fn allocate(
        &self,
        m: &mut Machine,
        wires: impl Fn(TypeId) -> Vec<Carrier>,
    ) -> Result<Address, Trap> {
        let p = m.program;
        let one = self.one_vertex(p).map_err(Trap::Undefined)?;
        let (bytes, shared) = (p.bytes(self.ty), self.is_shared(p));
        let (host, memory) = m.host_and_memory::<Host>()?;
        let address =
            if shared { host.world().shared(memory, bytes)? } else { memory.allocate(bytes)? };
        let (wires, stride) = (wires(one), p.component_count(one).max(1) as u32);
        let pin = |((held, byte), position): ((Scalar, u32), u32)| {
            Some(Pin {
                byte,
                vertex: position / stride,
                held,
                carrier: *wires.get((position % stride) as usize)?,
            })
        };
        host.connect(
            memory,
            self.direction,
            &address,
            p.components(self.ty).into_iter().zip(0..).filter_map(pin).collect(),
        );
        Ok(address)
    }
}

/// The parts of `Declaration` that all interface variables share.
macro_rules! pinned {
    ($form:ident, check: |$checked:pat_param, $cp:pat_param, $one:pat_param| $check:expr, wires: |$this:pat_param, $p:pat_param, $ty:pat_param| $wires:expr) => {
        impl $form {
            /// The type that it has for one vertex.
            pub fn one_vertex(&self, p: &dyn Program) -> TypeId {
                self.pinned().one_vertex(p).unwrap_or(self.ty)
            }

            fn pinned(&self) -> Pinned {
                Pinned { direction: self.direction, ty: self.ty, per_vertex: self.per_vertex }
            }
        }

        impl Declaration for $form {
            fn ty(&self) -> TypeId {
                self.ty
            }
            fn check(&self, p: &dyn Program) -> Checked {
                let ($checked, $cp, $one) = (self, p, self.pinned().one_vertex(p)?);
                $check
            }
            fn is_shared(&self, p: &dyn Program) -> bool {
                self.pinned().is_shared(p)
            }
            fn allocate(&self, m: &mut Machine) -> Result<Address, Trap> {
                let ($this, $p) = (self, m.program);
                self.pinned().allocate(m, |$ty| $wires)
            }
        }
    };
}

/// An input or an output with one link: a scalar, a vector, a matrix or an array of those.
/// If it is `per_vertex`, its outermost array is over vertices.
#[derive(Form, Clone)]
#[form(Var)]
pub struct Varying {
    /// In or out.
    pub direction: Direction,
    /// Its type.
    pub ty: TypeId,
    /// Its link and decorations.
    pub port: Port,
    /// Whether its outermost array is over vertices.
    pub per_vertex: bool,
}

impl Varying {
    /// How many locations it takes.
    pub fn locations(&self, p: &dyn Program) -> u32 {
        let ty = self.one_vertex(p);
        let count = p.column(p.innermost(ty)).map_or(0, |column| {
            p.component_count(ty) / u64::from(column.lanes) * u64::from(column.locations())
        });
        count.try_into().unwrap_or(u32::MAX)
    }

    /// Whether Vulkan takes a variable of type `ty` on `link` as it is.
    pub fn fits(p: &dyn Program, link: Link, ty: TypeId) -> bool {
        let innermost = p.innermost(ty);
        let Link::BuiltIn(built_in) = link else {
            return p.column(innermost).is_some_and(|one| one.scalar.is_varying());
        };
        let (element, length) =
            p.array(ty).map_or((ty, None), |(element, length)| (element, length.count()));
        p.numeric(element).is_some_and(|element| built_in.ty() == BuiltInType { element, length })
    }
}

pinned!(Varying,
    check: |this, p, ty| ensure(Self::fits(p, this.port.link, ty), "the type does not fit the link"),
    wires: |this, p, ty| this.port.wires(p, ty));

/// Which distances.
#[derive(Field, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum DistanceKind {
    /// A primitive is cut where one is negative.
    Clip,
    /// A primitive is dropped if one is negative at all its vertices.
    Cull,
}

impl DistanceKind {
    fn wires(self, first: u32, count: u64) -> Vec<Carrier> {
        (0..count as u32)
            .map(|index| Carrier {
                wire: Wire::Distance(self, first.saturating_add(index)),
                scalar: Scalar::F32,
                manner: Manner::default(),
            })
            .collect()
    }
}

fn is_array_of(p: &dyn Program, ty: TypeId, wanted: Numeric) -> Option<u32> {
    p.array(ty).filter(|&(element, _)| p.numeric(element) == Some(wanted))?.1.count()
}

/// Clip or cull distances, as an array of floats.
#[derive(Form, Clone)]
#[form(Var)]
pub struct Distances {
    /// In or out.
    pub direction: Direction,
    /// Clip or cull.
    pub kind: DistanceKind,
    /// An array of floats.
    pub ty: TypeId,
    /// Whether it is in an array over vertices.
    pub per_vertex: bool,
}

pinned!(Distances,
    check: |_, p, ty| ensure(is_array_of(p, ty, Scalar::F32.times(1)).is_some(), "expected an array of floats"),
    wires: |this, p, ty| this.kind.wires(0, p.words(ty)));

/// `count` clip or cull distances, four to a vector.
#[derive(Form, Clone)]
#[form(Var)]
pub struct PackedDistances {
    /// In or out.
    pub direction: Direction,
    /// Clip or cull.
    pub kind: DistanceKind,
    /// An array of vectors.
    pub ty: TypeId,
    /// How many of their lanes are distances.
    #[form(named)]
    pub count: u32,
    /// Whether it is in an array over vertices.
    pub per_vertex: bool,
}

pinned!(PackedDistances,
    check: |this, p, ty| ensure(is_array_of(p, ty, Scalar::F32.times(4)) == Some(this.count.div_ceil(4)), "the count does not fit"),
    wires: |this, _, _| this.kind.wires(0, this.count.into()));

/// Where one leaf of a [`Signature`] goes.
#[derive(Field, Clone, Debug, PartialEq, Eq)]
pub enum Leaf {
    /// To a location or a built-in.
    Port(Port),
    /// Its components are distances, from this one on.
    Distances(DistanceKind, u32),
}

/// An entry point's parameter or result as the source declares it: with structs, with bools, or
/// with a built-in of a type that is not Vulkan's. Each of its leaves has an entry in `leaves`.
#[derive(Form, Clone)]
#[form(Var)]
pub struct Signature {
    /// In or out.
    pub direction: Direction,
    /// The type in the source.
    pub ty: TypeId,
    /// Where each part of the type goes, in order.
    pub leaves: Vec<Leaf>,
    /// Whether its outermost array is over vertices.
    pub per_vertex: bool,
}

impl Signature {
    /// Whether its leaves need no conversion, and only fields lead to them unless it `must` stay in place.
    pub fn fits_in_place(&self, p: &dyn Program, must: bool) -> bool {
        fn has_only_fields(p: &dyn Program, ty: TypeId) -> bool {
            let is_leaf = || p.fields(p.innermost(ty)).is_none();
            p.fields(ty).map_or_else(is_leaf, |fields| {
                fields.iter().all(|&field| has_only_fields(p, field))
            })
        }
        let fits = |(_, ty, leaf): (_, _, &Leaf)| matches!(leaf, Leaf::Port(port) if Varying::fits(p, port.link, ty));
        let ty = self.one_vertex(p);
        p.fields(p.innermost(ty)).is_some()
            && (must || has_only_fields(p, ty))
            && self.typed_leaves(p).into_iter().all(fits)
    }

    /// The most leaves that a signature has.
    pub const LEAF_LIMIT: usize = 1024;

    /// The largest parts of a type that hold no struct, in order, each after the fields and indices
    /// that lead to it. It stops after [`LEAF_LIMIT`](Self::LEAF_LIMIT) and one more.
    pub fn leaves_of(p: &dyn Program, ty: TypeId) -> Vec<(Vec<u32>, TypeId)> {
        fn collect(
            p: &dyn Program,
            ty: TypeId,
            path: &mut Vec<u32>,
            leaves: &mut Vec<(Vec<u32>, TypeId)>,
        ) {
            let parts = match p.array(ty) {
                _ if p.words(ty) == 0 => Vec::new(),
                _ if p.fields(p.innermost(ty)).is_none() => return leaves.push((path.clone(), ty)),
                Some((element, length)) => vec![
                    element;
                    (length.count().unwrap_or(0) as usize)
                        .min(Signature::LEAF_LIMIT + 1)
                ],
                None => p.fields(ty).unwrap_or_default(),
            };
            for (index, part) in (0..).zip(parts) {
                if leaves.len() <= Signature::LEAF_LIMIT {
                    path.push(index);
                    collect(p, part, path, leaves);
                    path.pop();
                }
            }
        }
        let mut leaves = Vec::new();
        collect(p, ty, &mut Vec::new(), &mut leaves);
        leaves
    }

    fn check_leaves(&self, p: &dyn Program, ty: TypeId) -> Checked {
        let types = Self::leaves_of(p, ty);
        ensure(
            types.len() <= Self::LEAF_LIMIT && types.len() == self.leaves.len(),
            "each leaf needs one entry",
        )?;
        types.iter().zip(&self.leaves).try_for_each(|((_, ty), leaf)| match leaf {
            Leaf::Port(Port { link: Link::BuiltIn(built_in), .. }) => {
                let BuiltInType { element, length } = built_in.ty();
                ensure(
                    p.words(*ty) <= u64::from(element.lanes) * u64::from(length.unwrap_or(1)),
                    "a built-in is too long",
                )
            }
            Leaf::Distances(_, first) => {
                ensure(u64::from(*first) + p.words(*ty) <= 32, "there are too many distances")
            }
            Leaf::Port(_) => {
                let is_carried = |of: Numeric| of.scalar.is_varying() || of.scalar == Scalar::Bool;
                ensure(
                    p.column(p.innermost(*ty)).is_some_and(is_carried),
                    "no location holds such numbers",
                )
            }
        })
    }

    /// Each leaf's path, type and entry.
    pub fn typed_leaves(&self, p: &dyn Program) -> Vec<(Vec<u32>, TypeId, &Leaf)> {
        let leaves = Self::leaves_of(p, self.one_vertex(p)).into_iter().zip(&self.leaves);
        leaves.map(|((path, ty), leaf)| (path, ty, leaf)).collect()
    }

    fn wires(&self, p: &dyn Program) -> Vec<Carrier> {
        let wires = self.typed_leaves(p).into_iter().flat_map(|(_, ty, leaf)| match leaf {
            Leaf::Port(port) => port.wires(p, ty),
            Leaf::Distances(kind, first) => kind.wires(*first, p.words(ty)),
        });
        wires.collect()
    }
}

pinned!(Signature, check: |this, p, ty| this.check_leaves(p, ty), wires: |this, p, _| this.wires(p));
