//! Places. A chain of them becomes one `OpAccessChain`, where it is used.

use crate::internal::*;
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

/// A part of a variable.
#[derive(Clone)]
pub(crate) struct Chain {
    pub root: Root,
    pub indices: Ids,
    /// The type that it holds.
    pub ty: TypeId,
    /// The column, if `indices` lead to a matrix that is declared as an array of rows.
    pub column: Option<Id>,
    /// Whether invocations may pick different descriptors.
    pub non_uniform: bool,
    /// Behind an address, a power of two that the place's own address is a multiple of.
    pub alignment: u32,
}

/// The access chains that dominate the open block, by their operands.
#[derive(Default)]
pub(crate) struct Pointers(IndexMap<(Ids, bool), Id, FxBuildHasher>);

impl Pointers {
    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// Forgets all but the first `count`, when the block that made them ends.
    pub fn truncate(&mut self, count: usize) {
        self.0.truncate(count);
    }
}

impl Chain {
    pub fn at(root: Root, ty: TypeId) -> Self {
        Self { root, indices: Ids::new(), ty, column: None, non_uniform: false, alignment: 1 }
    }

    /// Notes that the place moves by a multiple of so many bytes.
    fn shift(&mut self, bytes: u32) {
        self.alignment = 1 << (self.alignment | bytes).trailing_zeros();
    }
}

instruction!(ElementOf, |e, form| e.indexed(*form.base, &[form.index]));

instruction!(MemberOf, |e, form| {
    let mut chain = e.chain(*form.base)?;
    chain.indices.push(e.uint(form.member));
    chain.shift(form.find(e.program).map_or(1, |member| member.offset));
    Ok(Chain { ty: e.result()?, ..chain })
});

instruction!(PayloadField, |e, form| {
    let mut chain = e.chain(*form.base)?;
    chain.indices.push(e.uint(form.field));
    Ok(Chain { ty: e.result()?, ..chain })
});

instruction!(ComponentOf, |e, form| e.indexed(form.matrix, &[form.index]));

instruction!(Offset, |e, &Offset { variable, offset, descriptor }| {
    e.indexed(variable.into(), &descriptor.into_iter().chain([offset]).collect::<List<_>>())
});

instruction!(Slot, |e, form| e.indexed(form.variable.into(), &form.indices));

impl Emitter<'_> {
    pub(crate) fn chain(&mut self, place: Place) -> Result<Chain> {
        let Some(var) = place.as_var() else {
            return match self.known.get(place.index()) {
                Some(Known::Place(chain)) => Ok(Chain::clone(chain)),
                _ => Err(self.ill_formed("a place is used where it is not defined")),
            };
        };
        let link = self.program.variable_as::<Varying>(var).map(|varying| varying.port.link);
        let implied = match link {
            Some(Link::BuiltIn(BuiltIn::FragDepth)) => Some(spirv::ExecutionMode::DepthReplacing),
            Some(Link::BuiltIn(BuiltIn::FragStencilRef)) => {
                Some(spirv::ExecutionMode::StencilRefReplacingEXT)
            }
            _ => None,
        };
        self.implied_modes.extend(implied.filter(|mode| !self.implied_modes.contains(mode)));
        let root = self.root(var)?;
        let mut chain = Chain::at(root, self.program.type_at(var));
        if root.indexing.is_none() {
            self.unwrap_block(&mut chain);
        }
        Ok(chain)
    }

    /// Steps into the struct that is put around a buffer that is a bare sequence.
    pub(crate) fn unwrap_block(&mut self, chain: &mut Chain) {
        if chain.root.block.is_some_and(|block| block.wraps) {
            chain.indices.push(self.uint(0));
        }
    }

    fn indexed(&mut self, base: Place, indices: &[Value]) -> Result<Chain> {
        let mut chain = self.chain(base)?;
        let mut ty = chain.ty;
        for &index in indices {
            let (p, known) = (self.program, self.program.literal(index).map(Literal::bits));
            let stride = p.type_as::<Sequence>(ty).and_then(|sequence| sequence.stride);
            chain.shift(stride.map_or(1, |stride| stride.wrapping_mul(known.unwrap_or(1))));
            if let Some((of, field)) = p.type_as::<PayloadStruct>(ty).zip(known) {
                ty = of.fields[field as usize].ty;
                chain.indices.push(self.uint(field));
                continue;
            }
            let count = match (self.program.array(ty), self.program.matrix(ty)) {
                (Some((element, length)), _) => {
                    ty = element;
                    if let Length::Fixed(count) = length { Some(*count) } else { None }
                }
                (_, matrix) => matrix.map(|matrix| matrix.columns.into()),
            };
            let id = self.index(index, count, chain.root.block.map_or(0, |block| block.skipped))?;
            if self.lines(chain.ty).is_some_and(|matrix| matrix.row_major) {
                chain.column = Some(id);
                continue;
            }
            chain.indices.push(id);
            if let (Some([dynamic, _]), 1) = (chain.root.indexing, chain.indices.len()) {
                if !self.constants.has(id)
                    && Spec::of(self.program, index).is_none()
                    && chain.root.heap.is_none()
                {
                    self.out.require(dynamic);
                }
                // Any index into a heap may be non-uniform.
                chain.non_uniform =
                    chain.root.heap.is_none() && self.non_uniform.contains(&index.def());
                self.unwrap_block(&mut chain);
            }
        }
        Ok(Chain { ty: self.result()?, ..chain })
    }

    /// An index into `count` elements, of which the first `skipped` are not declared.
    ///
    /// Code that never runs may have a constant index that is out of range. SPIR-V forbids that, so
    /// it gets a copy of the constant.
    pub(crate) fn index(&mut self, index: Value, count: Option<u32>, skipped: u32) -> Result<Id> {
        let (id, ty) = (self.id(index)?, self.ty(self.program.type_of(index))?);
        let known = self.constants.literal_of(id);
        let in_range =
            |known: &Literal| (skipped..count.unwrap_or(1 << 31)).contains(&known.bits());
        Ok(match (known.filter(in_range), skipped) {
            (Some(known), _) => self.literal(Literal::new(known.scalar(), known.bits() - skipped)),
            (None, 1..) => {
                let skipped = self.uint(skipped);
                self.out.value(Code::ISub, ty, &[id, skipped])
            }
            (None, 0) if known.is_some() => self.out.value(Code::CopyObject, ty, &[id]),
            (None, 0) => id,
        })
    }

    /// The index of a lane of the vector at the end of a chain.
    pub(crate) fn lane(&mut self, chain: &Chain, lane: Value) -> Result<Id> {
        self.index(lane, self.program.numeric(chain.ty).map(|vector| vector.lanes.into()), 0)
    }

    /// A type, if it is a stored matrix that is declared as an array of its columns or rows.
    pub(crate) fn lines(&self, ty: TypeId) -> Option<StoredMatrix> {
        self.program.type_as::<StoredMatrix>(ty).copied().filter(|of| !of.scalar.is_float())
    }

    /// A pointer to a place, or to one lane of it, and the type that it points to.
    pub(crate) fn pointer(&mut self, chain: &Chain, lane: Option<Id>) -> Result<(Id, Id)> {
        let pointee = match lane.and(self.program.numeric(chain.ty)) {
            Some(vector) => self.numeric(vector.scalar.times(1)),
            None => self.ty(chain.ty)?,
        };
        let mut indices: Ids =
            chain.indices.iter().copied().chain(lane).chain(chain.column).collect();
        if let Some(member) = chain.root.member {
            if indices.len() < member.depth {
                return Err(
                    self.error("a member of a block can only be accessed for one vertex at a time")
                );
            }
            indices.insert(member.depth, self.uint(member.index));
        }
        Ok((self.access(chain, &indices, pointee), pointee))
    }

    /// A pointer to what `indices` lead to in the chain's variable.
    pub(crate) fn access(&mut self, chain: &Chain, indices: &[Id], pointee: Id) -> Id {
        self.list(chain.root);
        let (base, indices) = match (chain.root.heap, indices) {
            (Some(heap), [index, rest @ ..]) => (self.in_heap(chain.root.id, heap, *index), rest),
            _ => (chain.root.id, indices),
        };
        if indices.is_empty() {
            return base;
        }
        let key = (Ids::from_iter([base].iter().chain(indices).copied()), chain.non_uniform);
        if let Some(&id) = self.pointers.0.get(&key) {
            return id;
        }
        let (ty, id) = (self.pointer_type(chain.root.class, pointee), self.out.id());
        self.pointers.0.insert(key, id);
        self.out.code.push(Code::AccessChain, &[ty, id, base], indices);
        if let (Some([_, non_uniform]), true) = (chain.root.indexing, chain.non_uniform) {
            self.out.require(non_uniform);
        }
        self.mark_non_uniform(id, chain.non_uniform)
    }

    /// Notes that the code uses a variable. Vulkan counts each resource that the entry point lists as used.
    pub(crate) fn list(&mut self, root: Root) {
        if root.var.is_some()
            && root.class != StorageClass::Function
            && self.is_at_least(Version::WHOLE_INTERFACES)
        {
            self.interface.insert(root.id);
        }
    }

    /// Decorates a new id, if it is non-uniform.
    pub(crate) fn mark_non_uniform(&mut self, id: Id, non_uniform: bool) -> Id {
        if non_uniform {
            self.out.require(Capability::ShaderNonUniform);
            self.out.decorate(id, spirv::Decoration::NonUniform, &[]);
        }
        id
    }
}
