//! The variables that the stages of ray tracing hand each other, and that a task shader hands on.

use crate::internal::*;

pub fn class(word: Word) -> Option<PayloadClass> {
    Some(match word {
        Word::RayPayload => PayloadClass::Ray,
        Word::RayPayloadIn => PayloadClass::IncomingRay,
        Word::HitAttribute => PayloadClass::HitAttribute,
        Word::CallableData => PayloadClass::Callable,
        Word::CallableDataIn => PayloadClass::IncomingCallable,
        Word::TaskPayloadShared => PayloadClass::Task,
        _ => return None,
    })
}

/// Those of a stage, each with the location that calls name it by.
#[derive(Default)]
pub struct Payloads(Vec<(PayloadClass, Option<u32>, Var)>);

impl Payloads {
    /// The one of `classes` at a location.
    pub fn find(&self, classes: &[PayloadClass], location: u32) -> Option<Var> {
        self.0
            .iter()
            .find(|one| classes.contains(&one.0) && one.1 == Some(location))
            .map(|one| one.2)
    }
}

impl Checker<'_> {
    pub(super) fn payload(
        &mut self,
        declared: &Field,
        word: Word,
        class: PayloadClass,
    ) -> Checked<(Var, Rights)> {
        let &Field { name, ty, ref qualifiers } = declared;
        self.is_in_stage(class.stages(), &word.to_string(), name.span)?;
        let calls =
            [DriverOp::TraceRay, DriverOp::ExecuteCallable].map(|op| op.signature().payloads);
        let kin = calls.into_iter().find(|classes| classes.contains(&class));
        self.allow(qualifiers, &format!("a `{word}` variable"), |tag| {
            tag == word.into() || (tag == Tag::Location && kin.is_some())
        })?;
        let (facts, location, payloads) =
            (self.types.facts(ty), qualifiers.get(Tag::Location), &self.glsl.payloads);
        let is_second = !class.is_outgoing() && payloads.0.iter().any(|one| one.0 == class);
        let is_taken =
            kin.zip(location).is_some_and(|(kin, location)| payloads.find(kin, location).is_some());
        require!(self, !is_second, name.span, "a shader has only one `{word}` variable");
        require!(self, !is_taken, name.span, "another `{word}` variable has this location");
        let fits = !(facts.has_objects || facts.has_unsized || facts.has_cooperative);
        require!(self, fits, name.span, "a `{word}` variable cannot be a `{}`", self.show(ty));
        let ty = self.lower_exposed(ty);
        let variable = self.b.declare(&self.unit[name], Payload { class, ty });
        self.glsl.payloads.0.push((class, location, variable));
        let storage = match class {
            _ if !class.is_writable_in(self.stage) => Storage::Input,
            PayloadClass::Task => Storage::Shared,
            _ => Storage::Private,
        };
        Ok((variable, Rights::from(storage).under(qualifiers)))
    }

    pub(super) fn payload_block(
        &mut self,
        block: &ast::Block,
        qualifiers: Qualifiers,
        fields: Vec<Field>,
        word: Word,
        class: PayloadClass,
    ) -> Checked {
        self.all(&fields, |this, field| {
            this.allow(&field.qualifiers, "a member of a payload", |tag| tag == word.into())
        })?;
        let contents =
            self.struct_of(self.text(block.name.symbol), fields.clone(), block.name.span)?;
        let (name, ty) =
            (block.instance.unwrap_or(block.name), self.with_arrays(contents, &block.arrays)?);
        let (buffer, rights) = self.payload(&Field { name, ty, qualifiers }, word, class)?;
        if block.instance.is_some() {
            self.bind(name, Ok(Entity::Term(Term::place(ty, buffer, rights, name.span))));
            return Ok(());
        }
        for (member, Field { name, ty, qualifiers }) in (0..).zip(fields) {
            self.bind(
                name,
                Ok(Entity::Member { buffer, member, ty, rights: rights.under(&qualifiers) }),
            );
        }
        Ok(())
    }
}
