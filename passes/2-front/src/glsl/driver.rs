//! The functions and statements that ask the driver for something: rays, meshes, interlocks, clocks and messages.

use crate::internal::*;

/// The function called `name`, and what brings it.
#[rustfmt::skip]
pub fn call(name: &str) -> Option<(DriverOp, Feature)> {
    use {DriverOp::*, Feature::*};
    Some(match name {
        "traceRayEXT" => (TraceRay, RayTracing),
        "executeCallableEXT" => (ExecuteCallable, RayTracing),
        "reportIntersectionEXT" => (ReportIntersection, RayTracing),
        "traceNV" => (TraceRay, NvRays),
        "executeCallableNV" => (ExecuteCallable, NvRays),
        "reportIntersectionNV" => (ReportIntersection, NvRays),
        "ignoreIntersectionNV" => (IgnoreIntersection, NvRays),
        "terminateRayNV" => (TerminateRay, NvRays),
        "SetMeshOutputsEXT" => (SetMeshOutputs, Meshes),
        "EmitMeshTasksEXT" => (EmitMeshTasks, Meshes),
        "beginInvocationInterlockARB" => (BeginInterlock, Interlock),
        "endInvocationInterlockARB" => (EndInterlock, Interlock),
        "helperInvocationEXT" => (IsHelper, Demotion),
        "clockARB" | "clock2x32ARB" => (SubgroupClock, Clocks),
        "clockRealtimeEXT" | "clockRealtime2x32EXT" => (DeviceClock, DeviceClocks),
        "sparseTexelsResidentARB" => (AreResident, Sparse),
        _ => return None,
    })
}

/// The function on a ray query called `name`, and what brings it.
pub fn query(name: &str) -> Option<(QueryOp, Feature)> {
    let stem = name.strip_prefix("rayQuery")?.strip_suffix("EXT")?;
    let stem =
        if stem == "GetIntersectionCandidateAABBOpaque" { "GetCandidateAabbOpaque" } else { stem };
    let is_it = |op: &&QueryOp| {
        let signature = op.signature();
        let prefix = match signature.result {
            _ if signature.is_of_hit => "GetIntersection",
            Some(_) if **op != QueryOp::Proceed => "Get",
            _ => "",
        };
        stem.strip_prefix(prefix) == Some(&format!("{op:?}"))
    };
    let &op = QueryOp::ALL.iter().find(is_it)?;
    Some((
        op,
        if op == QueryOp::TriangleVertexPositions {
            Feature::PositionFetch
        } else {
            Feature::RayQueries
        },
    ))
}

impl Checker<'_> {
    /// `demote;` and its kin.
    pub(super) fn driver_statement(&mut self, word: &str, span: Span) -> Option<Checked> {
        let (op, feature) = match word {
            "demote" => (DriverOp::Demote, Feature::Demotion),
            "terminateInvocation" => (DriverOp::TerminateInvocation, Feature::Termination),
            "ignoreIntersectionEXT" => (DriverOp::IgnoreIntersection, Feature::RayTracing),
            "terminateRayEXT" => (DriverOp::TerminateRay, Feature::RayTracing),
            _ => return None,
        };
        let allowed = self
            .need_for(feature, word, span)
            .and_then(|()| self.is_in_stage(op.signature().stages, word, span));
        Some(
            allowed.map(|_| {
                drop(self.b.emit(DriverCall { op, operands: Box::default(), payload: None }))
            }),
        )
    }

    pub(super) fn driver_call(&mut self, site: &mut Site) -> Checked<Term> {
        let (op, _) = call(site.name).ok_or(Reported)?;
        let DriverSignature { stages, operands, payloads, .. } = op.signature();
        if !stages.is_empty() {
            self.is_in_stage(stages, site.name, site.span)?;
        }
        let (operands, mut payload) = (self.driver_operands(site, operands)?, None);
        if !payloads.is_empty() {
            let location = self.count_argument(site, "the location of the payload")?;
            payload = self.glsl.payloads.find(payloads, location);
            require!(
                self,
                payload.is_some(),
                site.span,
                "no payload is declared at location {location}"
            );
        }
        self.glsl.modes.has_interlock |= op == DriverOp::BeginInterlock;
        Ok(match self.b.emit(DriverCall { op, operands, payload }).first() {
            None => Term::void(site.span),
            Some(&words) if matches!(site.name, "clockARB" | "clockRealtimeEXT") => {
                Term::value(U64, self.b.repack(U64, words), site.span)
            }
            Some(&value) => self.numeric_term(value, site.span),
        })
    }

    pub(super) fn ray_query(&mut self, site: &mut Site) -> Checked<Term> {
        let ((op, _), object) = (query(site.name).ok_or(Reported)?, self.next_argument(site)?);
        let (Type::RayQuery(_), Held::Place(query, _)) = (object.ty, object.held) else {
            return self.inapplicable(site, object);
        };
        let QuerySignature { operands, is_of_hit, .. } = op.signature();
        let operands = self.driver_operands(site, operands)?;
        let choice = is_of_hit
            .then(|| self.constant_argument(site, Bool.into(), "the choice of intersection"))
            .transpose()?;
        let committed = choice.and_then(|choice| self.b.literal(choice)) == Some(true.into());
        let parts = self.ask_query(op, query, operands, committed);
        if op == QueryOp::TriangleVertexPositions {
            let (ty, target) = (
                self.array_of(Type::vector(F32, 3), Length::Fixed(3), site.span)?,
                self.next_argument(site)?,
            );
            let corners = Term::value(ty, self.assemble(ty, parts), site.span);
            return self.assign(target, corners).map(|_| Term::void(site.span));
        }
        Ok(self.answer_term(parts, site.span))
    }
}
