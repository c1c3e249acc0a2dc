//! The types of the source languages.

use crate::hlsl;
use crate::internal::*;
use indexmap::IndexSet;
use nanopass::limits::{TYPE_BYTES, TYPE_DEPTH, TYPE_NODES};

/// A type of either language.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Type {
    #[default]
    Void,
    Number(Number),
    /// An entry of [`Types`].
    Array(u32),
    /// An entry of [`Types`]: a struct, or the members of a block.
    Struct(u32),
    /// An image, with what the source says of its texels.
    Image(Image, Texel),
    /// A texture with its sampler.
    Combined(Image),
    /// A 2D texture with its sampler, whose coordinates count texels.
    Rectangle(Image),
    /// GLSL's `atomic_uint`.
    Counter,
    Sampler {
        compares: bool,
        /// The texture that an HLSL `sampler2D` or its like is for.
        shape: Option<Dimension>,
    },
    /// An HLSL stream: its kind, and the entry of [`Types`] for an array of its vertices.
    Stream(u8, u32),
    /// An HLSL buffer, with the entry of [`Types`] for an array of its elements.
    Buffer(BufferClass, u32),
    /// The address of a block: an entry of [`Types::references`].
    Reference(u32),
    /// A cooperative matrix: an entry of [`Types::cooperative`].
    Cooperative(u32),
    /// An acceleration structure.
    Scene,
    /// A ray query, with the flags that each of its rays has.
    RayQuery(u32),
    /// A descriptor in one of HLSL's heaps, that of samplers or the other. It becomes whatever it is converted to.
    Descriptor {
        is_sampler: bool,
    },
    /// A type that the source gives by its opcode: an entry of [`Types::foreign`].
    Foreign(u32),
}

/// The kinds of HLSL buffer that are objects.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BufferClass {
    pub writable: bool,
    /// Whether it is addressed by byte.
    pub raw: bool,
    /// Whether its elements are matrices that are `row_major`, in HLSL's sense.
    pub packs_rows: bool,
}

/// What reading an image gives, beyond the scalar that the image has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Texel {
    pub lanes: u8,
    /// Whether it is of HLSL's `half` or its kin.
    pub narrow: bool,
}

impl Texel {
    pub const FULL: Self = Self { lanes: 4, narrow: false };
}

/// A scalar, a vector or a matrix.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Number {
    pub scalar: Scalar,
    pub shape: Shape,
    /// `half` or a minimum-precision type. It has 32 bits, and only differs for overloading.
    pub narrow: bool,
    /// Which of [`Types::named`] it is, if it is an enum or another scalar that only differs by name.
    pub name: Option<u16>,
}

/// How the components of a [`Number`] are arranged.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    Scalar,
    Vector(u8),
    /// How many vectors an index chooses from, and the lanes of each: GLSL's columns, HLSL's rows.
    Matrix(u8, u8),
}

impl Shape {
    /// A vector, or with one lane a scalar.
    pub const fn of(lanes: u8) -> Self {
        if lanes == 1 { Shape::Scalar } else { Shape::Vector(lanes) }
    }

    pub fn count(self) -> u8 {
        match self {
            Shape::Scalar => 1,
            Shape::Vector(lanes) => lanes,
            Shape::Matrix(vectors, lanes) => vectors * lanes,
        }
    }

    pub fn is_matrix(self) -> bool {
        matches!(self, Shape::Matrix(..))
    }

    /// Whether the IR has it as a matrix. One of a single row or column is a vector there.
    pub fn is_grid(self) -> bool {
        matches!(self, Shape::Matrix(2.., 2..))
    }
}

impl Number {
    pub const fn new(scalar: Scalar, shape: Shape) -> Self {
        Self { scalar, shape, narrow: false, name: None }
    }

    /// The same shape, of another scalar.
    pub fn of(self, scalar: Scalar) -> Self {
        Self { scalar, narrow: self.narrow && scalar == self.scalar, name: None, ..self }
    }

    /// The same scalar, in another shape.
    pub fn shaped(self, shape: Shape) -> Self {
        Self { shape, name: self.name.filter(|_| shape == self.shape), ..self }
    }
}

impl From<Number> for Type {
    fn from(number: Number) -> Self {
        Type::Number(number)
    }
}

impl From<Scalar> for Type {
    fn from(scalar: Scalar) -> Self {
        Type::vector(scalar, 1)
    }
}

impl Type {
    /// What the IR has a [`Type::Reference`] as. That needs no integers of 64 bits.
    pub const ADDRESS: Self = Type::vector(U32, 2);

    /// A vector, or with one lane a scalar.
    pub const fn vector(scalar: Scalar, lanes: u8) -> Self {
        Type::Number(Number::new(scalar, Shape::of(lanes)))
    }

    pub fn number(self) -> Option<Number> {
        if let Type::Number(number) = self { Some(number) } else { None }
    }

    /// What it is, if it is one component.
    pub fn scalar(self) -> Option<Scalar> {
        self.number().filter(|number| number.shape.count() == 1).map(|number| number.scalar)
    }

    pub fn is_object(self) -> bool {
        matches!(
            self,
            Type::Image(..)
                | Type::Combined(_)
                | Type::Rectangle(_)
                | Type::Counter
                | Type::Sampler { .. }
                | Type::Stream(..)
                | Type::Buffer(..)
                | Type::Scene
                | Type::RayQuery(_)
                | Type::Foreign(_)
        )
    }

    /// The format, if it is a storage image.
    pub fn format(self) -> Option<Format> {
        if let Type::Image(image, _) = self { image.storage } else { None }
    }
}

/// A field of a struct, or a member of a block.
#[derive(Clone)]
pub struct Field {
    pub name: ast::Name,
    pub ty: Type,
    pub qualifiers: Qualifiers,
}

/// A struct, or the members of a block.
pub struct Fields {
    pub name: Name,
    pub fields: Vec<Field>,
    positions: FxHashMap<Symbol, u32>,
    facts: Facts,
}

impl Fields {
    pub fn position(&self, name: Symbol) -> Option<u32> {
        self.positions.get(&name).copied()
    }
}

/// What a type holds, at any depth.
#[derive(Clone, Copy, Default)]
pub struct Facts {
    pub components: u64,
    /// Its components, with each of 64 bits counted twice.
    pub words: u64,
    pub has_objects: bool,
    pub has_numbers: bool,
    /// An HLSL matrix of one row or column, which the IR has as a vector.
    pub has_thin_matrices: bool,
    pub has_bools: bool,
    pub has_integers: bool,
    /// An array with no length.
    pub has_unsized: bool,
    /// An array whose length is a specialisation constant.
    pub has_specialized: bool,
    pub has_cooperative: bool,
    pub has_bit_fields: bool,
    depth: u32,
    nodes: u32,
}

impl Facts {
    pub fn has_doubles(self) -> bool {
        self.words > self.components
    }

    /// Whether it is a known number of numbers.
    pub fn is_flat(self) -> bool {
        self.nodes > 0
            && !(self.has_objects
                || self.has_unsized
                || self.has_specialized
                || self.has_cooperative)
    }
}

/// The arrays and structs of a unit.
#[derive(Default)]
pub struct Types {
    pub(super) arrays: IndexSet<(Type, Length), rustc_hash::FxBuildHasher>,
    pub(super) structs: Vec<Rc<Fields>>,
    /// The structs that every file has as one type, by name.
    pub shared: FxHashMap<Name, Type>,
    pub references: Vec<Reference>,
    /// The names of enums.
    pub named: Vec<Name>,
    pub cooperative: IndexSet<CooperativeMatrix, rustc_hash::FxBuildHasher>,
    pub foreign: IndexSet<Numbered, rustc_hash::FxBuildHasher>,
}

impl Types {
    /// The entry for an array.
    pub fn intern(&mut self, element: Type, length: Length) -> u32 {
        self.arrays.insert_full((element, length)).0 as u32
    }

    pub fn array(&self, ty: Type) -> Option<(Type, Length)> {
        if let Type::Array(id) = ty { Some(self.arrays[id as usize].clone()) } else { None }
    }

    /// The element of the array with the entry `id`.
    pub fn element(&self, id: u32) -> Type {
        self.arrays[id as usize].0
    }

    pub fn fields(&self, ty: Type) -> Option<Rc<Fields>> {
        if let Type::Struct(id) = ty { Some(self.structs[id as usize].clone()) } else { None }
    }

    /// What is left once all arrays are indexed.
    pub fn innermost(&self, ty: Type) -> Type {
        self.array(ty).map_or(ty, |(element, _)| self.innermost(element))
    }

    /// `ty`, with another format if it is a storage image or an array of them.
    pub fn with_format(&mut self, ty: Type, format: Format) -> Type {
        match (ty, self.array(ty)) {
            (Type::Image(image, lanes), _) => {
                Type::Image(Image { storage: image.storage.and(Some(format)), ..image }, lanes)
            }
            (_, Some((element, length))) => {
                let element = self.with_format(element, format);
                Type::Array(self.intern(element, length))
            }
            _ => ty,
        }
    }

    /// Whether two types are the same in the source, where neither the format of an image nor the precision of its texels is part of a type.
    pub fn same(&self, one: Type, other: Type) -> bool {
        match (one, other, self.array(one), self.array(other)) {
            _ if one == other => true,
            (Type::Image(one, texel), Type::Image(other, other_texel), ..) => {
                texel.lanes == other_texel.lanes
                    && one.storage.is_some() == other.storage.is_some()
                    && Image { storage: other.storage, ..one } == other
            }
            (.., Some(one), Some(other)) => one.1 == other.1 && self.same(one.0, other.0),
            _ => false,
        }
    }

    /// Whether types of different files agree. The names of structs only matter if `named`.
    pub fn alike(&self, one: Type, other: Type, named: bool) -> bool {
        match (self.array(one).zip(self.array(other)), self.fields(one).zip(self.fields(other))) {
            _ if one == other => true,
            (Some((one, other)), _) => one.1 == other.1 && self.alike(one.0, other.0, named),
            (_, Some((one, other))) => {
                (!named || one.name == other.name)
                    && self.fields_alike(&one.fields, &other.fields, named)
            }
            _ => false,
        }
    }

    pub fn fields_alike(&self, one: &[Field], other: &[Field], named: bool) -> bool {
        one.len() == other.len()
            && one.iter().zip(other).all(|(one, other)| {
                one.name.symbol == other.name.symbol && self.alike(one.ty, other.ty, named)
            })
    }

    /// Whether a type takes a place in a buffer: all do but those of objects alone.
    pub fn is_stored(&self, ty: Type) -> bool {
        let facts = self.facts(ty);
        facts.has_numbers || !facts.has_objects
    }

    pub fn facts(&self, ty: Type) -> Facts {
        let leaf = Facts { components: 1, words: 1, depth: 1, nodes: 1, ..Facts::default() };
        match ty {
            Type::Void => Facts::default(),
            Type::Number(Number { scalar, shape, .. }) => Facts {
                components: shape.count().into(),
                words: u64::from(shape.count()) * u64::from(scalar.words()),
                has_numbers: true,
                has_thin_matrices: shape.is_matrix() && !shape.is_grid() && shape.count() > 1,
                has_bools: scalar == Bool,
                has_integers: scalar.is_integer(),
                ..leaf
            },
            Type::Struct(id) => self.structs[id as usize].facts,
            Type::Array(id) => {
                let (element, length) = &self.arrays[id as usize];
                let one = self.facts(*element);
                Facts {
                    components: one.components * u64::from(length.count().unwrap_or(0)),
                    words: one.words * u64::from(length.count().unwrap_or(0)),
                    has_unsized: one.has_unsized || *length == Length::Runtime,
                    has_specialized: one.has_specialized
                        || matches!(length, Length::Specialized(_)),
                    depth: one.depth + 1,
                    nodes: one.nodes + 1,
                    ..one
                }
            }
            Type::Reference(_) => self.facts(Type::ADDRESS),
            Type::Cooperative(_) => Facts { has_numbers: true, has_cooperative: true, ..leaf },
            _ => Facts { has_objects: true, ..leaf },
        }
    }
}

impl Checker<'_> {
    pub fn array_of(&mut self, element: Type, length: Length, span: Span) -> Checked<Type> {
        require!(self, element != Type::Void, span, "an array cannot hold `void`");
        let ty = Type::Array(self.types.intern(element, length));
        self.within_limits(ty, span)
    }

    pub fn struct_of(&mut self, name: &str, fields: Vec<Field>, span: Span) -> Checked<Type> {
        let mut positions = FxHashMap::default();
        let mut facts = Facts { depth: 1, nodes: 1, ..Facts::default() };
        for (position, field) in (0..).zip(&fields) {
            let hidden = positions.insert(field.name.symbol, position);
            let is_new = self.unit[field.name].is_empty()
                || hidden.is_none_or(|hidden| fields[hidden as usize].qualifiers.has(Tag::Hidable));
            require!(
                self,
                is_new,
                field.name.span,
                "there is already a member called `{}`",
                &self.unit[field.name]
            );
            let one = self.types.facts(field.ty);
            facts.components += one.components;
            facts.words += one.words;
            facts.has_objects |= one.has_objects;
            facts.has_numbers |= one.has_numbers;
            facts.has_thin_matrices |= one.has_thin_matrices;
            facts.has_bools |= one.has_bools;
            facts.has_integers |= one.has_integers;
            facts.has_unsized |= one.has_unsized;
            facts.has_specialized |= one.has_specialized;
            facts.has_cooperative |= one.has_cooperative;
            facts.has_bit_fields |= one.has_bit_fields;
            for bits in field.bit_fields() {
                facts.has_bit_fields = true;
                let is_new = bits.name == field.name.symbol
                    || self.text(bits.name).is_empty()
                    || positions.insert(bits.name, position).is_none();
                require!(
                    self,
                    is_new,
                    field.name.span,
                    "there is already a member called `{}`",
                    self.text(bits.name)
                );
            }
            facts.depth = facts.depth.max(one.depth + 1);
            facts.nodes = facts.nodes.saturating_add(one.nodes);
        }
        self.types.structs.push(Rc::new(Fields { name: name.into(), fields, positions, facts }));
        self.within_limits(Type::Struct(self.types.structs.len() as u32 - 1), span)
    }

    fn within_limits(&mut self, ty: Type, span: Span) -> Checked<Type> {
        let limit = match self.types.facts(ty) {
            facts if facts.depth > TYPE_DEPTH => format!("{TYPE_DEPTH} levels of nesting"),
            facts if facts.nodes > TYPE_NODES => format!("{TYPE_NODES} fields at all levels"),
            facts if facts.words > TYPE_BYTES / 4 => format!("{} components", TYPE_BYTES / 4),
            _ => return Ok(ty),
        };
        fail!(self, span, "the type is too large: the limit is {limit}")
    }

    /// A type as the shader's language writes it.
    pub fn show(&self, ty: impl Into<Type>) -> String {
        let (mut ty, mut sizes) = (ty.into(), String::new());
        while let Some((element, length)) = self.types.array(ty) {
            sizes += &length.count().map_or("[]".into(), |count| format!("[{count}]"));
            ty = element;
        }
        let name = match ty {
            Type::Void => "void".into(),
            Type::Struct(id) => self.types.structs[id as usize].name.to_string(),
            Type::Buffer(class, id) => hlsl::buffer_name(class, &self.show(self.types.element(id))),
            Type::Stream(kind, id) => format!(
                "{}<{}>",
                hlsl::STREAMS[usize::from(kind)].0,
                self.show(self.types.element(id))
            ),
            Type::Reference(id) => self.types.references[id as usize].name.to_string(),
            Type::Cooperative(id) => self.cooperative_name(id),
            Type::Number(Number { name: Some(id), .. }) => {
                self.types.named[usize::from(id)].to_string()
            }
            _ => self.dialect.type_name(ty),
        };
        name + &sizes
    }
}
