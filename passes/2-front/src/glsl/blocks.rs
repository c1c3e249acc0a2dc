//! `in` and `out` blocks. Each member is a variable of its own.

use super::Owner;
use super::interface::{Vertices, word_for};
use super::link::BlockShape;
use crate::internal::*;

/// An input or output block.
#[derive(Clone, Copy)]
pub enum BlockId {
    Declared(usize),
    /// `gl_in`, `gl_out` or `gl_MeshVerticesEXT`.
    BuiltIn(Direction),
    /// `gl_MeshPrimitivesEXT`.
    Primitives,
}

/// A block that the shader declares, with a name for its instance.
pub struct InterfaceBlock {
    name: Symbol,
    members: FxHashMap<Symbol, Term>,
    vertices: Option<Vertices>,
}

impl Checker<'_> {
    pub(super) fn interface_block(
        &mut self,
        block: &ast::Block,
        mut qualifiers: Qualifiers,
        mut fields: Vec<Field>,
        direction: Direction,
    ) -> Checked {
        let (name, span, word) =
            (block.instance.unwrap_or(block.name), block.name.span, word_for(direction));
        require!(
            self,
            !self.is_end(direction),
            span,
            "the inputs of a vertex shader and the outputs of a fragment shader cannot be in a block"
        );
        // A block of patch variables is one itself.
        if fields.iter().all(|field| field.qualifiers.has(Word::Patch)) {
            qualifiers.set(Word::Patch, 0, span, None);
        }
        if fields.iter().all(|field| field.qualifiers.has(Word::PerPrimitive)) {
            qualifiers.set(Word::PerPrimitive, 0, span, None);
        }
        if block.arrays.is_empty() {
            self.capture_members(&mut qualifiers, &mut fields);
        }
        let outline = Field { name, ty: self.with_arrays(F32.into(), &block.arrays)?, qualifiers };
        self.allow_interface(&outline, direction)?;
        self.allow(&outline.qualifiers, "a block", |tag| tag != Tag::Component)?;
        self.all(&fields, |this, field| this.allow_interface(field, direction))?;
        let (arrays, vertices) = self.split_vertices(&outline, direction)?;
        if self.text(block.name.symbol) == "gl_MeshPerPrimitiveEXT" {
            return self.all(&fields, |this, field| this.primitive_member(field.name)).map(drop);
        } else if matches!(self.text(block.name.symbol), "gl_PerVertex" | "gl_MeshPerVertexEXT") {
            let stream = outline.qualifiers.get(Tag::Stream).unwrap_or(self.file.stream);
            for field in fields.iter_mut().filter(|_| stream > 0 && direction == Direction::Out) {
                field.qualifiers.set(Tag::Stream, stream, span, None);
            }
            return self.redeclare_per_vertex(block, &fields, direction, arrays == F32.into());
        }
        self.all(&mut fields, |this, field| {
            this.block_member(block, &outline.qualifiers, field, direction)
        })?;
        let located = fields.iter().filter(|field| field.qualifiers.has(Tag::Location)).count();
        require!(
            self,
            outline.qualifiers.has(Tag::Location) || located == 0 || located == fields.len(),
            span,
            "a block with no location gives one to all of its members or to none"
        );
        let contents = self.struct_of(self.text(block.name.symbol), fields.clone(), span)?;
        let ty = self.with_arrays(contents, &block.arrays[usize::from(vertices.is_some())..])?;
        let mut declared = Field { ty, ..outline };
        self.settle_length(Owner::Block(word, block.name.symbol), &mut declared)?;
        let shape = BlockShape::new(block, declared.clone(), None);
        self.block_between_stages(direction, &shape);
        self.block_of_stage(word, shape, |this| {
            if ty == contents {
                return this.block_variables(
                    block,
                    &declared.qualifiers,
                    &fields,
                    direction,
                    vertices,
                );
            }
            // The members of an array of blocks take turns at locations, as those of a struct do.
            require!(
                this,
                located == 0,
                span,
                "the members of an array of blocks cannot have locations"
            );
            let key = format!("{}[]", &this.unit[block.name]);
            Ok(vec![Entity::Term(this.connect(&key, name, declared, direction, vertices)?)])
        })
    }

    /// Checks a member, and gives it what it inherits from its block.
    fn block_member(
        &mut self,
        block: &ast::Block,
        outer: &Qualifiers,
        field: &mut Field,
        direction: Direction,
    ) -> Checked {
        let (span, stream) = (field.name.span, outer.get(Tag::Stream).unwrap_or(self.file.stream));
        let is_in_stream = field.qualifiers.get(Tag::Stream).is_none_or(|own| own == stream);
        require!(
            self,
            is_in_stream,
            span,
            "a member must be in the stream of its block, which is {stream}"
        );
        if field.qualifiers.has(Tag::Location) {
            self.need(Feature::MemberLocations, span)?;
        }
        field.qualifiers = field.qualifiers.inside(outer, |tag| tag != Tag::Location);
        self.settle_length(Owner::Block(word_for(direction), block.name.symbol), field)?;
        self.allow_interface_type(field, direction)
    }

    /// Declares the members of a block that is no array, but for that over `vertices`.
    fn block_variables(
        &mut self,
        block: &ast::Block,
        outer: &Qualifiers,
        fields: &[Field],
        direction: Direction,
        vertices: Option<Vertices>,
    ) -> Checked<Vec<Entity>> {
        let mut location = outer.get(Tag::Location);
        let instance = block.instance.map_or("", |name| self.text(name.symbol));
        self.glsl.open_block =
            Some(Decoration::Member(self.unit[block.name].into(), instance.into()));
        let terms = self.all(fields.iter().cloned(), |this, mut field| {
            if let Some(first) = field.qualifiers.get(Tag::Location).or(location) {
                field.qualifiers.set(Tag::Location, first, field.name.span, None);
                location = Some(first.saturating_add(this.location_count(field.ty)));
            }
            let key = format!("{}.{}", &this.unit[block.name], &this.unit[field.name]);
            this.connect(&key, block.instance.unwrap_or(field.name), field, direction, vertices)
        });
        self.glsl.open_block = None;
        let terms = terms?;
        if block.instance.is_none() {
            return Ok(terms.into_iter().map(Entity::Term).collect());
        }
        let held = Held::Interface {
            block: BlockId::Declared(self.glsl.blocks.len()),
            vertex: None,
            foreign: false,
        };
        let members = fields.iter().map(|field| field.name.symbol).zip(terms).collect();
        self.glsl.blocks.push(InterfaceBlock { name: block.name.symbol, members, vertices });
        Ok(vec![Entity::Term(Term { ty: Type::Void, held, span: block.name.span })])
    }

    fn block_vertices(&self, block: BlockId) -> Option<Vertices> {
        match block {
            BlockId::Declared(index) => self.glsl.blocks[index].vertices,
            BlockId::BuiltIn(direction) => self.vertices(direction),
            BlockId::Primitives => Some(self.primitives()),
        }
    }

    /// The length of a block that is an array over vertices.
    pub fn interface_vertices(&self, block: BlockId) -> Option<u32> {
        self.block_vertices(block).map(|vertices| vertices.count)
    }

    /// Whether only a layout can say how long a block is.
    pub(super) fn leaves_vertices_out(&self, block: BlockId) -> bool {
        self.block_vertices(block).is_some_and(|vertices| vertices.is_open)
    }

    /// `base[index]`, if `base` is a block or an array over vertices. `written` is the index in the source.
    pub(super) fn vertex_of(
        &mut self,
        base: Term,
        index: Term,
        written: ExprId,
        span: Span,
    ) -> Option<Checked<Term>> {
        let foreign = self.stage == Stage::TessControl
            && !matches!(self.unit[written].kind, ExprKind::Name(path) if self.text(path.name) == "gl_InvocationID");
        Some(match base.held {
            Held::Interface { block, vertex: None, .. }
                if let Some(count) = self.interface_vertices(block) =>
            {
                let vertex = self.checked_index(index, &Length::Fixed(count));
                vertex.map(|(vertex, _)| Term {
                    held: Held::Interface { block, vertex: Some(vertex), foreign },
                    span,
                    ..base
                })
            }
            Held::Interface { .. } => fail!(self, span, "this block is not an array"),
            Held::Place(place, rights) if rights.vertices.is_some() => self.element(
                Term::place(base.ty, place, rights.of_vertex(foreign), base.span),
                index,
                span,
            ),
            _ => return None,
        })
    }

    /// `block.name` or `block[vertex].name`. A `foreign` vertex is another invocation's.
    pub fn interface_member(
        &mut self,
        block: BlockId,
        vertex: Option<Value>,
        foreign: bool,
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
                self.per_vertex_member(ast::Name::implied(name, span), direction)?
            }
            BlockId::Primitives => self.per_primitive_member(ast::Name::implied(name, span))?,
            BlockId::Declared(index) => match (&self.glsl.blocks[index], self.text(name)) {
                (of, _) if let Some(&term) = of.members.get(&name) => term,
                (of, text) => {
                    return fail!(self, span, "`{}` has no member `{text}`", self.text(of.name));
                }
            },
        };
        Ok(match (vertex, whole.held, self.types.array(whole.ty)) {
            (Some(index), Held::Place(base, rights), Some((ty, _))) => {
                Term::place(ty, self.b.expect_element(base, index), rights.of_vertex(foreign), span)
            }
            _ => Term { span, ..whole },
        })
    }
}
