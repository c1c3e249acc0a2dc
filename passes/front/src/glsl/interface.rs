//! `in` and `out` variables and blocks. Each member of a block is a variable of its own.

use crate::internal::*;
use crate::limits::MAX_PATCH_VERTICES;

/// An input or output block.
#[derive(Clone, Copy)]
pub enum BlockId {
    Declared(usize),
    /// `gl_in` or `gl_out`.
    BuiltIn(Direction),
}

/// A block that the shader declares, with a name for its instance.
pub struct InterfaceBlock {
    name: Symbol,
    members: FxHashMap<Symbol, Term>,
    /// Its length, if it is an array over vertices.
    vertices: Option<u32>,
}

impl Checker<'_> {
    /// How many vertices the inputs or the outputs of this stage are arrays over.
    pub(super) fn vertex_count(&self, direction: Direction) -> Option<u32> {
        match (self.stage, direction) {
            (Stage::TessControl | Stage::TessEvaluation, Direction::In) => Some(MAX_PATCH_VERTICES),
            (Stage::Geometry, Direction::In) | (Stage::TessControl, Direction::Out) => {
                Some(self.known.vertices.unwrap_or(MAX_PATCH_VERTICES))
            }
            _ => None,
        }
    }

    /// What one vertex has of a declaration, and how many vertices there are.
    pub(super) fn split_vertices(
        &mut self,
        declared: &Field,
        direction: Direction,
    ) -> Checked<(Type, Option<u32>)> {
        let &Field { name, ty, ref qualifiers } = declared;
        let Some(count) = self.vertex_count(direction).filter(|_| !qualifiers.has(Word::Patch))
        else {
            return Ok((ty, None));
        };
        let Some((element, length)) = self.types.array(ty) else {
            return fail!(
                self,
                name.span,
                "`{}` must be an array, with an element for each vertex",
                &self.unit[name]
            );
        };
        let is_known = self.known.vertices.is_some()
            || (direction == Direction::In && self.stage != Stage::Geometry);
        let written = length.count().unwrap_or(count);
        require!(
            self,
            written == count || !is_known,
            name.span,
            "`{}` must have {count} elements, one for each vertex",
            &self.unit[name]
        );
        Ok((element, Some(written)))
    }

    fn allow_interface(&mut self, declared: &Field, direction: Direction) -> Checked {
        let (stage, word) =
            (self.stage, if direction == Direction::In { Word::In } else { Word::Out });
        require!(
            self,
            stage != Stage::Compute,
            declared.name.span,
            "a compute shader has no `{word}` variables"
        );
        let is_end = matches!(
            (stage, direction),
            (Stage::Vertex, Direction::In) | (Stage::Fragment, Direction::Out)
        );
        self.allow(
            &declared.qualifiers,
            &format!("an `{word}` variable of a {stage} shader"),
            |tag| match tag {
                Tag::Location | Tag::Component => true,
                Tag::Index => (stage, direction) == (Stage::Fragment, Direction::Out),
                Tag::Word(Word::Invariant) => (stage, direction) != (Stage::Vertex, Direction::In),
                Tag::Word(Word::Patch) => matches!(
                    (stage, direction),
                    (Stage::TessControl, Direction::Out) | (Stage::TessEvaluation, Direction::In)
                ),
                tag => tag == word.into() || (tag.is_interpolation() && !is_end),
            },
        )
    }

    /// An `in` or `out` variable.
    pub(super) fn varying(&mut self, declared: &Field, direction: Direction) -> Checked<Term> {
        self.allow_interface(declared, direction)?;
        let (one, vertices) = self.split_vertices(declared, direction)?;
        self.connect(&Field { ty: one, ..declared.clone() }, direction, vertices)
    }

    /// Declares a variable, of which each of `vertices` has what `declared` says.
    fn connect(
        &mut self,
        declared: &Field,
        direction: Direction,
        vertices: Option<u32>,
    ) -> Checked<Term> {
        let Field { name, mut ty, mut qualifiers } = declared.clone();
        let (span, mut rights) =
            (name.span, Rights::from(Storage::from(direction)).under(&qualifiers));
        if let (Some((element, Length::Runtime)), None) = (self.types.array(ty), vertices) {
            (ty, rights.grows) = self.growing(element, name, direction)?;
        }
        let (innermost, facts) = (self.types.innermost(ty), self.types.facts(ty));
        let (is_struct, is_matrix) = (
            matches!(innermost, Type::Struct(_)),
            innermost.number().is_some_and(|one| one.shape.is_matrix()),
        );
        let is_refused = match (self.stage, direction) {
            (Stage::Vertex, Direction::In) => is_struct,
            (Stage::Fragment, Direction::Out) => is_struct || is_matrix,
            _ => false,
        };
        require!(
            self,
            !is_refused && !facts.has_bools,
            span,
            "this input or output cannot be a `{}`",
            self.show(ty)
        );
        require!(
            self,
            !qualifiers.has(Tag::Component) || !(is_struct || is_matrix),
            span,
            "a `{}` cannot have a `component`",
            self.show(ty)
        );
        let is_placed = qualifiers.has(Tag::Location)
            || !(qualifiers.has(Tag::Component) || qualifiers.has(Tag::Index));
        require!(self, is_placed, span, "`component` and `index` need a `location`");
        if self.is_invariant(name.symbol) {
            qualifiers.set(Word::Invariant, 0, span, None);
        }
        let parts = self.parts(ty, &qualifiers, span)?;
        let leaves = self.all(&parts, |this, part| {
            let needs_flat = (this.stage, direction) == (Stage::Fragment, Direction::In)
                && this.types.facts(part.ty).has_integers;
            require!(
                this,
                !needs_flat || part.qualifiers.has(Word::Flat),
                span,
                "an integer input of a fragment shader must be `flat`"
            );
            this.located_port(direction, part).map(Leaf::Port)
        })?;
        let ty = vertices.map_or(Ok(ty), |count| self.array_of(ty, Length::Fixed(count), span))?;
        self.b.span = span;
        let variable = self.interface_variable(
            self.text(name.symbol),
            direction,
            ty,
            leaves,
            vertices.is_some(),
        );
        Ok(Term::place(ty, variable, rights, span))
    }

    pub(super) fn is_invariant(&self, name: Symbol) -> bool {
        self.glsl.all_invariant || self.known.invariant.contains(&name)
    }

    pub(super) fn interface_block(
        &mut self,
        block: &ast::Block,
        qualifiers: Qualifiers,
        fields: Vec<Field>,
        direction: Direction,
    ) -> Checked {
        let (name, span) = (block.instance.unwrap_or(block.name), block.name.span);
        let contents = self.struct_of(self.text(block.name.symbol), fields.clone(), span)?;
        let declared = Field { name, ty: self.with_arrays(contents, &block.arrays)?, qualifiers };
        let is_end = matches!(
            (self.stage, direction),
            (Stage::Vertex, Direction::In) | (Stage::Fragment, Direction::Out)
        );
        require!(
            self,
            !is_end,
            span,
            "the inputs of a vertex shader and the outputs of a fragment shader cannot be in a block"
        );
        self.allow_interface(&declared, direction)?;
        self.allow(&declared.qualifiers, "a block", |tag| tag != Tag::Component)?;
        self.all(&fields, |this, field| this.allow_interface(field, direction))?;
        let (one, vertices) = self.split_vertices(&declared, direction)?;
        if self.text(block.name.symbol) == "gl_PerVertex" {
            return self.redeclare_per_vertex(block, &fields, direction, one == contents);
        }
        let mut location = declared.qualifiers.get(Tag::Location);
        let located = fields.iter().filter(|field| field.qualifiers.has(Tag::Location)).count();
        require!(
            self,
            location.is_some() || located == 0 || located == fields.len(),
            span,
            "a block with no location gives one to all of its members or to none"
        );
        if one != contents {
            // The members of an array of blocks take turns at locations, as those of a struct do.
            require!(
                self,
                located == 0,
                span,
                "the members of an array of blocks cannot have locations"
            );
            let term = self.connect(&Field { ty: one, ..declared }, direction, vertices)?;
            self.bind(name, Ok(Entity::Term(term)));
            return Ok(());
        }
        let members = self.all(&fields, |this, field| {
            let mut qualifiers =
                field.qualifiers.inside(&declared.qualifiers, |tag| tag != Tag::Location);
            if let Some(first) = qualifiers.get(Tag::Location).or(location) {
                qualifiers.set(Tag::Location, first, field.name.span, None);
                location = Some(first.saturating_add(this.location_count(field.ty)));
            }
            Ok((
                field.name,
                this.connect(&Field { qualifiers, ..field.clone() }, direction, vertices)?,
            ))
        })?;
        if block.instance.is_none() {
            members.into_iter().for_each(|(name, term)| self.bind(name, Ok(Entity::Term(term))));
            return Ok(());
        }
        let held =
            Held::Interface { block: BlockId::Declared(self.glsl.blocks.len()), vertex: None };
        let members = members.into_iter().map(|(name, term)| (name.symbol, term)).collect();
        self.glsl.blocks.push(InterfaceBlock { name: block.name.symbol, members, vertices });
        self.bind(name, Ok(Entity::Term(Term { ty: Type::Void, held, span })));
        Ok(())
    }

    /// The length of a block that is an array over vertices.
    pub fn interface_vertices(&self, block: BlockId) -> Option<u32> {
        match block {
            BlockId::Declared(index) => self.glsl.blocks[index].vertices,
            BlockId::BuiltIn(direction) => self.vertex_count(direction),
        }
    }

    /// `block.name` or `block[vertex].name`
    pub fn interface_member(
        &mut self,
        block: BlockId,
        vertex: Option<Value>,
        name: Symbol,
        span: Span,
    ) -> Checked<Term> {
        require!(
            self,
            vertex.is_some() || self.interface_vertices(block).is_none(),
            span,
            "this block is an array, so it needs an index"
        );
        let whole = match block {
            BlockId::BuiltIn(direction) => {
                self.per_vertex_member(ast::Name { symbol: name, span }, direction)?
            }
            BlockId::Declared(index) => match (&self.glsl.blocks[index], self.text(name)) {
                (of, _) if let Some(&term) = of.members.get(&name) => term,
                (of, text) => {
                    return fail!(self, span, "`{}` has no member `{text}`", self.text(of.name));
                }
            },
        };
        Ok(match (vertex, whole.held, self.types.array(whole.ty)) {
            (Some(index), Held::Place(base, rights), Some((ty, _))) => {
                Term::place(ty, self.b.emit(ElementOf { base, index }), rights, span)
            }
            _ => Term { span, ..whole },
        })
    }
}
