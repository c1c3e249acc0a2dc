//! What DXC's flags do to bindings, locations and the header.

use super::semantics::Route;
use super::signature::End;
use super::uniforms::GLOBALS;
use crate::internal::*;
use first::Request;

/// Once a global struct holds resources, DXC gives each element of every array of resources a number of its own.
#[derive(Default)]
pub struct Numbering {
    has_struct: bool,
    has_free_binding: bool,
    has_array_in_struct: bool,
    first_array: Option<Span>,
}

impl Numbering {
    /// Takes in a declaration of `count` resources.
    pub fn note(&mut self, is_in_struct: bool, count: u32, names_binding: bool, span: Span) {
        self.has_struct |= is_in_struct;
        self.has_free_binding |= !names_binding;
        self.has_array_in_struct |= is_in_struct && count > 1;
        self.first_array = self.first_array.or((count > 1).then_some(span));
    }
}

impl Checker<'_> {
    /// Refuses a shader in which DXC's [`Numbering`] would move a binding.
    pub(super) fn allow_numbering(&mut self) {
        let Numbering { has_struct, has_free_binding, has_array_in_struct, first_array } =
            self.hlsl.numbering;
        if let Some(span) = first_array.filter(|_| {
            self.follows_dxc() && (has_array_in_struct || (has_struct && has_free_binding))
        }) {
            self.error(span, "DXC's bindings for an array of resources in or beside a global struct of resources are not supported; take the resources out of the struct".into());
        }
    }

    /// Moves the request of a resource whose class of registers is `letter`.
    pub fn placed_by_dxc(
        &mut self,
        request: Request,
        letter: char,
        qualifiers: &Qualifiers,
        span: Span,
    ) -> Checked<Request> {
        let (dxc, number) = (&self.options.hlsl.dxc, qualifiers.get(Tag::Register(letter)));
        let space = qualifiers.get(Tag::Space).unwrap_or(self.options.hlsl.set);
        let named = match number {
            None if &*request.label == GLOBALS => dxc.globals,
            _ => dxc
                .registers
                .iter()
                .rfind(|(register, _)| {
                    Some(*register) == number.map(|number| (letter, number, space))
                })
                .map(|row| row.1),
        };
        let is_named = named.is_some() || dxc.registers.is_empty() || self.hlsl.heaps.is_declaring;
        require!(
            self,
            is_named,
            span,
            "`-fvk-bind-register` gives no binding to `{}`, and it must give one to all",
            request.label
        );
        let class = if qualifiers.has(Tag::Combined) { 't' } else { letter };
        let shift = dxc
            .shifts
            .iter()
            .rfind(|row| row.0 == class && row.1.is_none_or(|only| only == space))
            .map_or(0, |row| row.2);
        Ok(Request {
            set: named.map(|named| named.set).or(request.set).or(Some(self.options.hlsl.set)),
            exact: named.map(|named| named.binding).or(request.exact),
            preferred: request.preferred.map(|number| number.saturating_add(shift)),
            base: dxc.shifts_free_bindings.then_some(shift),
            ..request
        })
    }

    /// Gives locations in the alphabetical order of semantics where DXC does, unless the source names any.
    pub(super) fn sort_locations(
        &self,
        ends: &mut [End],
        routes: &[Vec<Route>],
        direction: Direction,
    ) {
        let is_tessellated = matches!(
            (self.stage, direction),
            (Stage::TessControl, Direction::Out) | (Stage::TessEvaluation, Direction::In)
        );
        let parts = ends.iter_mut().flat_map(|end| &mut end.parts).zip(routes.iter().flatten());
        let mut located: Vec<_> =
            parts.filter(|&(_, &route)| route == Route::Located).map(|(part, _)| part).collect();
        if !(self.options.hlsl.dxc.sorts_semantics || (self.follows_dxc() && is_tessellated))
            || located.iter().any(|part| part.location.is_some())
        {
            return;
        }
        located.sort_by_key(|part| part.qualifiers.semantic().map(|name| self.text(name)));
        located.into_iter().fold(0, |location: u32, part| {
            part.location = Some(location);
            location.saturating_add(self.location_count(part.ty))
        });
    }

    /// The built-in that the flags ask to have taken from a system value.
    pub(super) fn base_of(&self, part: &Part) -> Option<BuiltIn> {
        let dxc = Some(&self.options.hlsl.dxc).filter(|_| self.stage == Stage::Vertex)?;
        let rows = [
            ("SV_VERTEXID", dxc.subtracts_base_vertex, BuiltIn::BaseVertex),
            ("SV_INSTANCEID", dxc.subtracts_base_instance, BuiltIn::BaseInstance),
        ];
        rows.into_iter().find(|row| row.1 && part.is(row.0)).map(|row| row.2)
    }

    /// A variable that holds an index less its base.
    pub(super) fn without_base(&mut self, index: Place, base: BuiltIn) -> Var {
        let (index, base) = (self.b.load(index), self.built_in_input(base));
        let index = self.b.convert(I32, index);
        let relative = self.b.math(Op::Sub, &[index, base]);
        self.b.local_with("index", relative)
    }

    pub(super) fn begin_for_dxc(&mut self) {
        let (dxc, header) = (&self.options.hlsl.dxc, self.b.header());
        header.modes.extend(dxc.reconverges.then_some(Mode::MaximallyReconverges));
        header.vulkan_memory_model = dxc.has_memory_model;
        header.precise = dxc.is_precise;
        header.demotes &= !dxc.lacks_demotion;
    }
}
