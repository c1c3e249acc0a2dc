//! The built-in functions that both languages have and that no [`Row`] describes.

use crate::internal::*;

impl Checker<'_> {
    /// `nonuniformEXT` or `NonUniformResourceIndex`.
    pub fn non_uniform(&mut self, site: &mut Site) -> Checked<Term> {
        let term = self.next_argument(site)?;
        let varies = Rights { non_uniform: true, ..term.rights() };
        match term.held {
            Held::Place(place, _)
                if self.b.root(place).is_none_or(|var| self.is_descriptor_array(var.into()))
                    && self.place_form::<ElementOf>(place).is_some()
                    && term.ty.number().is_none() =>
            {
                Ok(self.with_non_uniform_index(term))
            }
            _ if self.is_passed_by_place(term.ty) || self.is_handle(term.ty) => Ok(term),
            Held::Place(place, _) if !term.ty.is_object() && term.ty.number().is_none() => {
                Ok(Term::place(term.ty, place, varies, site.span))
            }
            _ => {
                let value = self.read(term)?;
                if term.ty.is_object() || self.b.lanes(value) > 0 {
                    return Ok(Term::value(term.ty, self.marked(value, varies), site.span));
                }
                // Each part of an aggregate is marked as it is read.
                Ok(Term::place(
                    term.ty,
                    self.b.local_with("varying", value),
                    Rights { storage: Storage::Constant, ..varies },
                    site.span,
                ))
            }
        }
    }

    /// A value that is read under `rights`, with their precision, and marked if it differs between invocations.
    /// Direct3D 11 has no use for that, and needs to see constants.
    pub fn marked(&mut self, value: Value, rights: Rights) -> Value {
        if rights.is_relaxed {
            self.glsl.precisions.note_relaxed(value);
        }
        let is_markable = || self.b.lanes(value) > 0 || self.b.is_opaque(self.b.type_of(value));
        let is_wanted = !self.options.hlsl.for_direct3d || self.options.hlsl.has_spaces();
        if rights.non_uniform && is_wanted && is_markable() {
            self.b.emit(NonUniform { value })
        } else {
            value
        }
    }

    fn with_non_uniform_index(&mut self, term: Term) -> Term {
        let Held::Place(place, rights) = term.held else { return term };
        let Some(ElementOf { base, index }) = self.place_form(place) else { return term };
        let index = self.marked(index, Rights { non_uniform: true, ..rights });
        Term::place(term.ty, self.b.expect_element(base, index), rights, term.span)
    }

    /// The form that makes a place, if it is an `F`.
    fn place_form<F: nanopass::Operation + Clone>(&self, place: Place) -> Option<F> {
        self.b.op(self.b.definition(place.def()?)?).to().cloned()
    }

    /// The fragment's own texel of an input attachment.
    pub fn subpass_load(&mut self, site: &mut Site, input: Term) -> Checked<Term> {
        let Type::Image(of @ Image { dimension: Dimension::Subpass, .. }, Texel { lanes, .. }) =
            input.ty
        else {
            return self.inapplicable(site, input);
        };
        self.is_in_stage(&[Stage::Fragment], site.name, site.span)?;
        let (image, sample) = (self.read(input)?, self.argument_if(of.multisampled, site, I32)?);
        let coordinate = self.b.constants(0, 2);
        let texel = self.b.emit(Fetch { image, coordinate, lod: None, sample, offset: None });
        Ok(self.texel_term(texel, lanes, site.span))
    }

    /// `dFdx`, `ddx` and their kin.
    pub fn derivative(
        &mut self,
        site: &mut Site,
        axis: Axis,
        grain: Option<Grain>,
    ) -> Checked<Term> {
        let is_half = site
            .peek()
            .and_then(|term| term.ty.number())
            .is_some_and(|number| number.scalar == F16);
        let (number, value) = self.floats_argument(site)?;
        require!(
            self,
            self.policy.has_loose_matrices || !number.shape.is_matrix(),
            site.span,
            "`{}` takes no matrix",
            site.name
        );
        if !self.is_in_stage(&[Stage::Fragment], site.name, site.span)? {
            return Ok(Term::value(number, value, site.span));
        }
        Ok(self.by_column(number.shape, &[value], site.span, |this, x| {
            let change = this.b.emit(Derivative { axis, value: x[0], grain });
            if is_half { this.b.convert(F16, change) } else { change }
        }))
    }

    /// `interpolateAtOffset` and its kin, once the position is read.
    pub fn interpolate(&mut self, site: &Site, input: Term, position: Position) -> Checked<Term> {
        let is_floats = input
            .ty
            .number()
            .is_some_and(|number| number.scalar == F32 && !number.shape.is_matrix());
        let (Held::Place(place, Rights { storage: Storage::Input, .. }), true) =
            (input.held, is_floats)
        else {
            return fail!(
                self,
                input.span,
                "`{}` takes an input that is made of floats",
                site.name
            );
        };
        self.is_in_stage(&[Stage::Fragment], site.name, site.span)?;
        Ok(Term::value(input.ty, self.interpolated(place, position), site.span))
    }

    /// Lanes are picked after interpolation, which takes a whole vector.
    fn interpolated(&mut self, place: Place, position: Position) -> Value {
        match (self.place_form(place), self.place_form(place)) {
            (Some(SwizzleOf { base, lanes }), _) => {
                let vector = self.interpolated(base, position);
                self.b.swizzle(vector, &lanes)
            }
            (_, Some(LaneOf { vector, lane })) => {
                let value = self.interpolated(*vector, position);
                self.b.emit(Subscript { value, index: lane })
            }
            _ => self.b.emit(Interpolate { place, position, lane: None }),
        }
    }

    /// A barrier, which only stages with a group can wait at or have shared memory for.
    pub fn barrier(&mut self, site: &Site, barrier: Barrier) -> Checked<Term> {
        if barrier.wait && self.stage == Stage::TessControl {
            let body = &self.body;
            let is_in_entry = body.function.is_some_and(|index| {
                self.unit[self.functions[index].syntax.name] == self.options.entry
            });
            require!(
                self,
                is_in_entry && body.loops + body.switches + body.branches == 0 && !body.returns,
                site.span,
                "in this stage a barrier must stand directly in the entry point, before any `return`"
            );
        }
        let stages: &[_] = match barrier {
            Barrier { wait: true, .. } => {
                &[Stage::Compute, Stage::Task, Stage::Mesh, Stage::TessControl]
            }
            Barrier { shared: true, .. } if self.is_fxc() => &[Stage::Compute],
            Barrier { device: false, .. } | Barrier { buffers: false, images: false, .. } => {
                Stage::WORKGROUPS
            }
            _ => &[self.stage],
        };
        if self.is_in_stage(stages, site.name, site.span)? {
            self.b
                .emit(Barrier { shared: barrier.shared && self.stage.has_workgroups(), ..barrier });
        }
        Ok(Term::void(site.span))
    }

    /// `transpose`, `determinant` or `inverse`.
    pub fn matrix_function(&mut self, site: &mut Site) -> Checked<Term> {
        let term = self.next_argument(site)?;
        let Some(number @ Number { shape: Shape::Matrix(columns, rows), .. }) = term.ty.number()
        else {
            require!(
                self,
                self.policy.has_loose_matrices
                    && term.ty.number().is_some_and(|number| number.shape == Shape::Scalar),
                term.span,
                "`{}` takes a matrix, not `{}`",
                site.name,
                self.show(term.ty)
            );
            return Ok(term);
        };
        if site.name == "transpose" {
            let matrix = self.read(term)?;
            let value =
                if number.shape.is_grid() { self.b.emit(Transpose { matrix }) } else { matrix };
            return Ok(Term::value(number.shaped(Shape::Matrix(rows, columns)), value, site.span));
        }
        if columns != rows && self.policy.has_loose_matrices {
            let corner = number.shaped(Shape::Matrix(rows.min(columns), rows.min(columns)));
            let matrix = self.convert(term, corner.of(F32).into())?;
            let value =
                if corner.shape.is_grid() { self.b.emit(Determinant { matrix }) } else { matrix };
            return Ok(Term::value(F32, value, site.span));
        }
        require!(
            self,
            columns == rows,
            term.span,
            "`{}` takes a square matrix, not `{}`",
            site.name,
            self.show(number)
        );
        let scalar = if number.scalar.is_float() { number.scalar } else { F32 };
        let matrix = self.convert(term, number.of(scalar).into())?;
        Ok(match site.name {
            "inverse" => Term::value(number, self.b.emit(Inverse { matrix }), site.span),
            _ if rows == 1 => Term::value(F32, matrix, site.span),
            _ => Term::value(scalar, self.b.emit(Determinant { matrix }), site.span),
        })
    }
}
