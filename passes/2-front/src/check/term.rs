//! What an expression stands for, and reading and writing it.

use crate::internal::*;

/// A checked expression.
#[derive(Clone, Copy)]
pub struct Term {
    pub ty: Type,
    pub held: Held,
    pub span: Span,
}

/// Where a term's value is.
#[derive(Clone, Copy)]
pub enum Held {
    /// It is `void`.
    Nowhere,
    Value(Value),
    /// Among the components of the checker's constants, from this one on.
    Constant(usize),
    Place(Place, Rights),
    /// In a texel of the storage image at a place.
    Texel {
        image: Place,
        coordinate: Value,
        rights: Rights,
    },
    /// In the separate variables of a GLSL input or output block, perhaps those of one vertex.
    Interface {
        block: crate::glsl::BlockId,
        vertex: Option<Value>,
        /// Whether that vertex is another invocation's.
        foreign: bool,
    },
    /// In another term, seen through an entry of HLSL's table of views.
    View(usize),
    /// In the separate places of a GLSL uniform that has samplers in a struct.
    Split(usize),
}

/// The kinds of memory that the languages tell apart.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Storage {
    Private,
    Constant,
    Input,
    Output,
    Uniform,
    /// A storage buffer, or a storage image.
    Buffer,
    Shared,
}

/// What may be done with a place.
#[derive(Clone, Copy)]
pub struct Rights {
    pub storage: Storage,
    pub read_only: bool,
    pub write_only: bool,
    /// It is a swizzle.
    pub is_swizzled: bool,
    /// It is a swizzle that names a component twice.
    pub repeats: bool,
    pub non_uniform: bool,
    /// What is read from it may have less precision.
    pub is_relaxed: bool,
    /// It is an array that is as long as its highest index needs.
    pub grows: bool,
    /// It is an array over vertices, and whether its declaration leaves their number out.
    pub vertices: Option<bool>,
    /// It is an output that belongs to another invocation.
    pub foreign: bool,
}

impl From<Storage> for Rights {
    fn from(storage: Storage) -> Self {
        Self {
            storage,
            read_only: false,
            write_only: false,
            is_swizzled: false,
            repeats: false,
            non_uniform: false,
            is_relaxed: false,
            grows: false,
            vertices: None,
            foreign: false,
        }
    }
}

impl Rights {
    /// These rights, less what `qualifiers` take away.
    pub fn under(mut self, qualifiers: &Qualifiers) -> Self {
        self.read_only |= qualifiers.has(Word::ReadOnly);
        self.write_only |= qualifiers.has(Word::WriteOnly);
        self.non_uniform |= qualifiers.has(Word::NonUniform);
        self.grows = qualifiers.has(Tag::Grows);
        self.is_relaxed = qualifiers.is_relaxed();
        self
    }

    /// The rights to one vertex of an array over vertices, which may be another invocation's.
    pub fn of_vertex(self, foreign: bool) -> Self {
        Self { vertices: None, foreign: foreign && self.storage == Storage::Output, ..self }
    }

    /// What it is, if it cannot be written.
    pub fn protection(self) -> Option<&'static str> {
        match self.storage {
            Storage::Constant => Some("a constant"),
            Storage::Input => Some("an input"),
            Storage::Uniform => Some("a uniform"),
            _ if self.read_only => Some("read-only memory"),
            _ if self.foreign => {
                Some("the outputs of a vertex whose index is not `gl_InvocationID`")
            }
            _ if self.repeats => Some("a swizzle that repeats a component"),
            _ => None,
        }
    }
}

impl Term {
    pub fn void(span: Span) -> Self {
        Self { ty: Type::Void, held: Held::Nowhere, span }
    }

    pub fn value(ty: impl Into<Type>, value: Value, span: Span) -> Self {
        Self { ty: ty.into(), held: Held::Value(value), span }
    }

    pub fn place(ty: Type, place: impl Into<Place>, rights: impl Into<Rights>, span: Span) -> Self {
        Self { ty, held: Held::Place(place.into(), rights.into()), span }
    }

    /// Its rights, or those of a private variable if it is not in memory.
    pub fn rights(self) -> Rights {
        match self.held {
            Held::Place(_, rights) | Held::Texel { rights, .. } => rights,
            _ => Storage::Private.into(),
        }
    }
}

impl Checker<'_> {
    /// A term's value, read now.
    pub fn read(&mut self, term: Term) -> Checked<Value> {
        let Term { ty, span, .. } = term;
        if self.is_handle(ty) && matches!(term.held, Held::Place(..)) {
            return self.handle(term);
        } else if !ty.is_object() {
            self.readable(term)?;
        }
        if let Some(value) = self.read_in_pieces(term) {
            return value;
        }
        match term.held {
            Held::Value(value) => Ok(value),
            Held::View(entry) => self.read_view(entry, ty),
            Held::Constant(start) => {
                let value = self.write_constant(ty, start);
                self.glsl.precisions.note_constant(start, value);
                Ok(value)
            }
            Held::Nowhere => fail!(self, span, "this is `void`, so it has no value"),
            Held::Interface { .. } => {
                fail!(self, span, "an input or output block can only be used by member")
            }
            Held::Split(_) => fail!(
                self,
                span,
                "a `{}` holds samplers, so it can only be used by member or as an argument",
                self.show(ty)
            ),
            Held::Texel { image, coordinate, .. } => {
                let image = self.b.load(image);
                let texel =
                    self.b.emit(Fetch { image, coordinate, lod: None, sample: None, offset: None });
                Ok(self.first_lanes(texel, ty.number().map_or(4, |number| number.shape.count())))
            }
            Held::Place(place, rights) => {
                let is_sized = !rights.grows && !self.types.facts(ty).has_unsized;
                require!(
                    self,
                    is_sized,
                    span,
                    "an array with no declared length can only be used by element"
                );
                require!(
                    self,
                    !self.is_passed_by_place(ty),
                    span,
                    "copying a `{}` is not supported",
                    self.show(ty)
                );
                let lowered = self.lower(ty);
                let value = self.b.read(place, lowered);
                self.note_load(place, value);
                Ok(self.marked(value, rights))
            }
        }
    }

    /// Checks that a term can be read. glslc lets a shader read a `writeonly` buffer, and real shaders do.
    /// Some builds take any message for a failure, so reading back what was stored gets no warning.
    pub fn readable(&mut self, term: Term) -> Checked {
        const MESSAGE: &str = "this is `writeonly`, so it cannot be read";
        let var = match term.held {
            _ if !term.rights().write_only => return Ok(()),
            Held::Place(place, _) if self.follows_glslc() => self.b.root(place),
            _ => None,
        };
        let Some(buffer) = var.and_then(|var| self.b.variable_mut::<first::Unbound>(var)) else {
            return fail!(self, term.span, "{MESSAGE}");
        };
        let is_first = buffer.qualifiers.contains(&Qualifier::WriteOnly);
        buffer.qualifiers.retain(|&said| said != Qualifier::WriteOnly);
        let p = self.b.program();
        let stores = |inst| matches!(p.op(inst).effects().writes, nanopass::Access::Place(place) if p.root(place) == var);
        if is_first && !(0..p.inst_count()).map(nanopass::Key::from_index).any(stores) {
            self.diagnostics
                .warning(term.span, format!("{MESSAGE}; the buffer is taken to be readable"));
        }
        Ok(())
    }

    /// The term, with numbers read now, so that later side effects do not change it.
    pub fn settled(&mut self, term: Term) -> Checked<Term> {
        match term.held {
            Held::Value(_) | Held::Constant(_) | Held::Split(_) => Ok(term),
            _ if self.types.innermost(term.ty).is_object() => Ok(term),
            _ => Ok(Term::value(term.ty, self.read(term)?, term.span)),
        }
    }

    /// Checks that a term can be written.
    pub fn writable(&mut self, term: Term) -> Checked {
        let what = match term.held {
            Held::Place(_, rights)
                if matches!(term.ty, Type::Foreign(_)) && rights.storage == Storage::Private =>
            {
                None
            }
            _ if !self.policy.has_resource_variables && self.types.facts(term.ty).has_objects => {
                Some("a sampler, an image or a counter")
            }
            Held::Place(_, rights)
                if self.types.innermost(term.ty).is_object()
                    && rights.storage != Storage::Private =>
            {
                Some("a resource")
            }
            _ if self.is_passed_by_place(term.ty) => Some("a resource"),
            Held::Place(_, rights)
                if rights.grows
                    || (self.types.facts(term.ty).has_unsized && !self.is_handle(term.ty)) =>
            {
                Some("an array with no declared length")
            }
            Held::Place(_, rights) | Held::Texel { rights, .. } => rights.protection(),
            Held::View(entry) => return self.writable_view(entry),
            Held::Constant(_) => Some("a constant"),
            Held::Interface { .. } => Some("a whole block"),
            Held::Value(_) | Held::Nowhere | Held::Split(_) => {
                Some("a value that is not a variable")
            }
        };
        if let Some(what) = what {
            return fail!(self, term.span, "cannot write to {what}");
        }
        if let Type::Array(_) = term.ty {
            self.need(Feature::ArrayOutputs, term.span)?;
        }
        if let Held::Place(place, _) = term.held {
            self.note_write(place);
        }
        if let Held::Place(place, Rights { storage: Storage::Output, .. }) = term.held {
            self.glsl.written.extend(self.b.root(place));
        }
        Ok(())
    }

    /// Converts `source` and writes it to `target`. Gives what was written.
    pub fn assign(&mut self, target: Term, source: Term) -> Checked<Term> {
        self.writable(target)?;
        let value = self.convert(source, target.ty)?;
        match target.held {
            Held::Place(place, _) => self.b.write(place, value),
            Held::View(entry) => {
                self.write_view(entry, Term::value(target.ty, value, target.span))?
            }
            Held::Texel { image, coordinate, .. } => {
                let last = self.b.lanes(value).saturating_sub(1);
                let (image, texel) = (
                    self.b.load(image),
                    self.b.swizzle(value, &[0, 1, 2, 3].map(|lane| last.min(lane))),
                );
                self.b.emit(WriteTexel { image, coordinate, texel, sample: None });
            }
            _ => {}
        }
        Ok(Term::value(target.ty, self.as_written(target, value), target.span))
    }

    /// The first `count` lanes of a vector.
    pub fn first_lanes(&mut self, vector: Value, count: u8) -> Value {
        self.b.swizzle(vector, &[0, 1, 2, 3][..count.into()])
    }

    /// The term for a scalar or a vector of the IR.
    pub fn numeric_term(&self, value: Value, span: Span) -> Term {
        let Numeric { scalar, lanes } = self.b.numeric_of(value).unwrap_or(F32.times(1));
        Term::value(Type::vector(scalar, lanes), value, span)
    }

    /// A term that nothing has set.
    pub fn undefined(&mut self, ty: Type, span: Span) -> Term {
        if ty == Type::Void {
            return Term::void(span);
        }
        let lowered = self.lower(ty);
        let variable = self.b.local("undefined", lowered);
        Term::value(ty, self.b.load(variable), span)
    }
}
