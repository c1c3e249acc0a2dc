//! Uniforms that are in no block.

use super::Owner;
use crate::internal::*;

impl Checker<'_> {
    pub(super) fn glsl_uniform(
        &mut self,
        mut declared: Field,
        initializer: Option<ExprId>,
    ) -> Checked<Term> {
        let (name, span) = (self.text(declared.name.symbol), declared.name.span);
        self.allow_glsl_name(declared.name)?;
        if declared.qualifiers.has(Tag::Location) {
            // OpenGL's calls find a uniform by its location, and Vulkan's have no use for one.
            self.need(Feature::UniformLocations, span)?;
        }
        let location =
            self.options.glsl.targets_opengl.then(|| self.uniform_location(&declared)).flatten();
        if self.options.glsl.targets_opengl && !self.types.innermost(declared.ty).is_object() {
            require!(
                self,
                initializer.is_none(),
                span,
                "the initialiser of a uniform is not supported in SPIR-V for OpenGL"
            );
            return self.located_uniform(&declared, location);
        }
        let is_counter = self.types.innermost(declared.ty) == Type::Counter;
        require!(
            self,
            !(is_counter && self.options.glsl.targets_opengl),
            span,
            "atomic counters are not supported in SPIR-V for OpenGL"
        );
        let initial = match initializer {
            Some(initializer) => self.uniform_initializer(&mut declared, initializer)?,
            None => Initializer::None,
        };
        let innermost = self.types.innermost(declared.ty);
        require!(
            self,
            !matches!(innermost, Type::RayQuery(_)),
            span,
            "a ray query cannot be a uniform"
        );
        let is_bindless =
            self.has(Feature::OpenArrays) && innermost.is_object() && innermost != Type::Counter;
        if !is_bindless
            || self.types.array(declared.ty).is_some_and(|(element, _)| element != innermost)
        {
            self.settle_length(Owner::Program, &mut declared)?;
            require!(
                self,
                !self.types.facts(declared.ty).has_unsized,
                span,
                "`{name}` needs a length"
            );
        }
        self.uniform_of_program(&declared, &initial)?;
        let term =
            self.global_of_stage(&declared, Some(Word::Uniform), initial.clone(), |this| {
                let mut declared = declared.clone();
                declared.qualifiers.remove(Tag::Location);
                match innermost {
                    Type::Counter => this.counter(&declared),
                    object if object.is_object() => this.glsl_resource(&declared, object),
                    _ => {
                        this.allow(&declared.qualifiers, "this uniform", |tag| {
                            tag == Word::Uniform.into()
                        })?;
                        if this.is_split(declared.ty) {
                            return this.split_uniform(&declared);
                        }
                        let variable = this.loose_variable(name, declared.ty, span)?;
                        let rights = Rights::from(Storage::Uniform).under(&declared.qualifiers);
                        Ok(Term::place(declared.ty, variable, rights, span))
                    }
                }
            })?;
        if let (Initializer::Constant(cells), Held::Place(place, _)) = (&initial, term.held) {
            // OpenGL starts every uniform at zero, so a zero says nothing new.
            if self.lacks_reflection() && cells.iter().any(|&cell| cell != 0) {
                self.glsl.forbidden.push((
                    declared.name.symbol,
                    Diagnostic::error(span, lost_initializer(name, "const")),
                ));
            }
            self.set_initial(place, cells);
        }
        Ok(term)
    }

    fn uniform_initializer(
        &mut self,
        declared: &mut Field,
        initializer: ExprId,
    ) -> Checked<Initializer> {
        let span = declared.name.span;
        self.need(Feature::UniformInitializers, span)?;
        require!(
            self,
            !self.types.facts(declared.ty).has_objects,
            span,
            "a `{}` cannot have an initialiser",
            self.show(declared.ty)
        );
        let first = self.folded(|this| this.initializer(declared.ty, initializer))?;
        declared.ty = first.ty;
        match self.cells(first) {
            Some(cells) => Ok(Initializer::Constant(cells.into())),
            None => fail!(self, first.span, "the initialiser of a uniform must be a constant"),
        }
    }

    fn glsl_resource(&mut self, declared: &Field, object: Type) -> Checked<Term> {
        let Field { name, ty, qualifiers } = declared;
        if let Type::Image(Image { dimension: Dimension::Subpass, .. }, _) = object {
            self.is_in_stage(&[Stage::Fragment], "subpassInput", name.span)?;
        }
        if object.format().is_some()
            && qualifiers.format().is_none()
            && !qualifiers.has(Word::WriteOnly)
        {
            self.need(Feature::UnformattedImages, name.span)?;
        }
        let is_nested = self.types.array(*ty).is_some_and(|(element, _)| element != object);
        let shape = if is_nested {
            self.show(*ty).replacen(&self.show(object), "", 1)
        } else {
            String::new()
        };
        let mut term =
            self.labelled_resource(&format!("{}{shape}", &self.unit[*name]), declared)?;
        if let Held::Place(_, rights) = &mut term.held {
            rights.grows = qualifiers.has(Tag::Grows);
        }
        Ok(term)
    }

    /// Declares a part of the default block, at the offset that `name` has in the whole program.
    pub(super) fn loose_variable(&mut self, name: &str, ty: Type, span: Span) -> Checked<Var> {
        require!(
            self,
            !self.types.facts(ty).has_specialized,
            span,
            "a uniform whose length is a specialisation constant must be in a block"
        );
        let (laid, link) = (self.lay_out(ty, Rules::Std140, false, span)?, &mut self.link);
        let offset = *link.offsets.entry(name.into()).or_insert_with(|| {
            let offset = link.uniforms_end.next_multiple_of(laid.alignment);
            link.uniforms_end = offset + laid.size;
            offset
        });
        self.fits_buffer(offset + laid.size, span)?;
        let request = first::Request { label: DEFAULT_BLOCK.into(), ..Default::default() };
        Ok(self.declare_plain(
            name,
            first::Bindable::Uniform(offset as u32),
            laid.ty,
            request,
            span,
        ))
    }

    /// Notes the initial value of a part of the default block.
    pub(super) fn set_initial(&mut self, uniform: Place, cells: &[u64]) {
        let form = uniform.as_var().and_then(|variable| self.b.variable_as(variable));
        let Some(&first::Unbound { kind: first::Bindable::Uniform(offset), ty, .. }) = form else {
            return;
        };
        if !self.glsl.globals.initialized.insert(offset) {
            return;
        }
        let components =
            self.b.components(ty).into_iter().zip(cells).filter(|(_, cell)| **cell != 0);
        let initial = components.map(|((scalar, at), &cell)| Initial {
            offset: offset + at,
            value: Literal::from_cell(scalar, cell),
        });
        self.b.header().initial.extend(initial);
    }
}
