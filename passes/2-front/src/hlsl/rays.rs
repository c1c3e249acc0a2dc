//! Ray-tracing pipelines and ray queries.

use crate::internal::*;

/// The fields of `RayDesc`, and that of `BuiltInTriangleIntersectionAttributes`. Each is so many floats.
const STRUCTS: [(&str, &[(&str, u8)]); 2] = [
    ("RayDesc", &[("Origin", 3), ("TMin", 1), ("Direction", 3), ("TMax", 1)]),
    ("BuiltInTriangleIntersectionAttributes", &[("barycentrics", 2)]),
];

/// The names that the built-in structs need among a unit's symbols.
pub fn field_names() -> impl Iterator<Item = &'static str> {
    STRUCTS.iter().flat_map(|(_, fields)| *fields).map(|&(name, _)| name)
}

#[derive(Default)]
pub struct Rays {
    structs: [Option<Type>; 2],
    payloads: FxHashMap<(PayloadClass, Type), Var>,
}

/// The input that a function with no arguments gives.
#[rustfmt::skip]
fn system_value(name: &str) -> Option<BuiltIn> {
    use BuiltIn::*;
    Some(match name {
        "DispatchRaysIndex" => LaunchId, "DispatchRaysDimensions" => LaunchSize,
        "WorldRayOrigin" => WorldRayOrigin, "WorldRayDirection" => WorldRayDirection,
        "ObjectRayOrigin" => ObjectRayOrigin, "ObjectRayDirection" => ObjectRayDirection,
        "RayTMin" => RayTmin, "RayTCurrent" => RayTmax, "RayFlags" => IncomingRayFlags, "HitKind" => HitKind,
        "InstanceIndex" => InstanceId, "InstanceID" => InstanceCustomIndex,
        "GeometryIndex" => RayGeometryIndex, "PrimitiveIndex" => PrimitiveId,
        "ObjectToWorld" | "ObjectToWorld3x4" | "ObjectToWorld4x3" => ObjectToWorld,
        "WorldToObject" | "WorldToObject3x4" | "WorldToObject4x3" => WorldToObject,
        _ => return None,
    })
}

fn request(name: &str) -> Option<DriverOp> {
    Some(match name {
        "TraceRay" => DriverOp::TraceRay,
        "CallShader" => DriverOp::ExecuteCallable,
        "ReportHit" => DriverOp::ReportIntersection,
        "IgnoreHit" => DriverOp::IgnoreIntersection,
        "AcceptHitAndEndSearch" => DriverOp::TerminateRay,
        _ => return None,
    })
}

/// The intrinsic called `name`.
pub fn intrinsic(name: &str) -> Option<BuiltInFunction> {
    // The payload comes last, and stays a place.
    let call = request(name).map(|op| {
        BuiltInFunction::Special(
            if op == DriverOp::TraceRay { 1 << 7 } else { 1 << 1 },
            |c, site| c.ray_call(site),
        )
    });
    call.or_else(|| {
        system_value(name).map(|_| BuiltInFunction::Special(0, |c, site| c.ray_value(site)))
    })
}

/// The method of a query called `name`, and whether it asks about the hit that is committed.
#[rustfmt::skip]
fn query_method(name: &str) -> Option<(QueryOp, bool)> {
    use QueryOp::*;
    let (stem, committed) = match name {
        "TraceRayInline" => return Some((Initialize, false)),
        "Proceed" => return Some((Proceed, false)),
        "Abort" => return Some((Terminate, false)),
        "CommitNonOpaqueTriangleHit" => return Some((ConfirmIntersection, false)),
        "CommitProceduralPrimitiveHit" => return Some((GenerateIntersection, false)),
        "RayFlags" => return Some((RayFlags, false)),
        "RayTMin" => return Some((RayTMin, false)),
        "WorldRayOrigin" => return Some((WorldRayOrigin, false)),
        "WorldRayDirection" => return Some((WorldRayDirection, false)),
        "CandidateProceduralPrimitiveNonOpaque" => return Some((CandidateAabbOpaque, false)),
        _ => name.strip_prefix("Committed").map(|stem| (stem, true)).or(name.strip_prefix("Candidate").map(|stem| (stem, false)))?,
    };
    Some((match (stem, committed) {
        ("Type", false) | ("Status", true) => Type,
        ("TriangleRayT", false) | ("RayT", true) => T,
        ("InstanceIndex", _) => InstanceId, ("InstanceID", _) => InstanceCustomIndex,
        ("InstanceContributionToHitGroupIndex", _) => InstanceShaderBindingTableRecordOffset,
        ("GeometryIndex", _) => GeometryIndex, ("PrimitiveIndex", _) => PrimitiveIndex,
        ("TriangleBarycentrics", _) => Barycentrics, ("TriangleFrontFace", _) => FrontFace,
        ("ObjectRayOrigin", _) => ObjectRayOrigin, ("ObjectRayDirection", _) => ObjectRayDirection,
        ("ObjectToWorld3x4" | "ObjectToWorld4x3", _) => ObjectToWorld,
        ("WorldToObject3x4" | "WorldToObject4x3", _) => WorldToObject,
        _ => return None,
    }, committed))
}

impl Checker<'_> {
    /// The type of ray tracing called `name`.
    pub(super) fn ray_type(
        &mut self,
        name: &str,
        arguments: &[ast::TypeArgument],
        span: Span,
    ) -> Option<Checked<Type>> {
        Some(match (name, arguments) {
            _ if self.is_fxc() => return None,
            ("RaytracingAccelerationStructure", []) => Ok(Type::Scene),
            ("RAY_FLAG" | "COMMITTED_STATUS" | "CANDIDATE_TYPE", []) => Ok(U32.into()),
            ("RayQuery", [flags]) => self.counted_argument(flags, span).map(Type::RayQuery),
            ("RayQuery", _) => fail!(self, span, "a `RayQuery` takes the flags of its rays"),
            _ => self.ray_struct(STRUCTS.iter().position(|row| row.0 == name)?, span),
        })
    }

    fn ray_struct(&mut self, which: usize, span: Span) -> Checked<Type> {
        if let Some(known) = self.hlsl.rays.structs[which] {
            return Ok(known);
        }
        let field = |&(name, lanes): &(&str, u8)| {
            Some(Field {
                name: ast::Name::implied(self.unit.symbols.get(name)?, span),
                ty: Type::vector(F32, lanes),
                qualifiers: Qualifiers::default(),
            })
        };
        let fields = STRUCTS[which].1.iter().map(field).collect::<Option<_>>().ok_or(Reported)?;
        self.struct_of(STRUCTS[which].0, fields, span)
            .inspect(|&ty| self.hlsl.rays.structs[which] = Some(ty))
    }

    /// The fields of the next argument, which is a `RayDesc`.
    fn ray_argument(&mut self, site: &mut Site) -> Checked<[Value; 4]> {
        let value = self.ray_struct(0, site.span).and_then(|ty| self.argument(site, ty))?;
        Ok([0, 1, 2, 3].map(|field| self.b.emit(ExtractField { value, field })))
    }

    /// The one payload of a class that has the type of `term`. It is passed as it is, and never copied.
    pub(super) fn payload_like(
        &mut self,
        class: PayloadClass,
        name: &str,
        term: Term,
    ) -> Checked<Term> {
        require!(
            self,
            self.types.facts(term.ty).is_flat(),
            term.span,
            "a payload cannot be a `{}`",
            self.show(term.ty)
        );
        let variable =
            self.hlsl.rays.payloads.get(&(class, term.ty)).copied().unwrap_or_else(|| {
                let ty = self.lower_exposed(term.ty);
                self.b.declare(name, Payload { class, ty })
            });
        self.hlsl.rays.payloads.insert((class, term.ty), variable);
        Ok(Term::place(term.ty, variable, Storage::Shared, term.span))
    }

    /// What the parameter at `position` of the entry point of a ray-tracing stage is given.
    pub(super) fn ray_parameter(
        &mut self,
        position: usize,
        name: &str,
        parameter: &Parameter,
    ) -> Checked<Term> {
        let (class, passing) = match (self.stage, position) {
            (Stage::AnyHit | Stage::ClosestHit | Stage::Miss, 0) => {
                (PayloadClass::IncomingRay, Passing::InOut)
            }
            (Stage::Callable, 0) => (PayloadClass::IncomingCallable, Passing::InOut),
            (Stage::AnyHit | Stage::ClosestHit, 1) => (PayloadClass::HitAttribute, Passing::In),
            (stage, _) => {
                return fail!(self, parameter.span, "a {stage} shader has no such parameter");
            }
        };
        require!(
            self,
            parameter.passing == passing,
            parameter.span,
            "a payload is `inout`, and the attributes of a hit are `in`"
        );
        self.payload_like(class, name, Term { ty: parameter.ty, ..Term::void(parameter.span) })
    }

    /// An answer as HLSL has it: with no sign, and as three rows unless its name says four.
    fn ray_answer(&mut self, site: &Site, parts: Values) -> Term {
        match self.answer_term(parts, site.span) {
            Term { ty: Type::Number(number), held: Held::Value(matrix), span }
                if number.shape.is_matrix() && !site.name.ends_with("4x3") =>
            {
                Term::value(
                    number.shaped(Shape::Matrix(3, 4)),
                    self.b.emit(Transpose { matrix }),
                    span,
                )
            }
            Term { ty, held: Held::Value(value), span } if ty == I32.into() => {
                Term::value(U32, self.b.convert(U32, value), span)
            }
            other => other,
        }
    }

    fn ray_value(&mut self, site: &mut Site) -> Checked<Term> {
        let built_in = system_value(site.name).ok_or(Reported)?;
        let stages: Vec<_> = built_in
            .stages(Direction::In)
            .iter()
            .copied()
            .filter(|stage| stage.is_ray_tracing())
            .collect();
        let BuiltInType { element, length } = built_in.ty();
        let input =
            self.is_in_stage(&stages, site.name, site.span)?.then(|| self.built_in_place(built_in));
        let part = |column| match (input, length) {
            (None, _) => self.b.constants(Literal::new(element.scalar, 0), element.lanes),
            (Some(input), None) => self.b.load(input),
            (Some(input), Some(_)) => {
                let column = self.b.expect_nth(input, column);
                self.b.load(column)
            }
        };
        let parts = (0..length.unwrap_or(1)).map(part).collect();
        Ok(self.ray_answer(site, parts))
    }

    fn ray_call(&mut self, site: &mut Site) -> Checked<Term> {
        let op = request(site.name).ok_or(Reported)?;
        let DriverSignature { stages, operands, payloads, result } = op.signature();
        let mut operands =
            self.driver_operands(site, &operands[..operands.len().min(6)])?.into_vec();
        if op == DriverOp::TraceRay {
            operands.extend(self.ray_argument(site)?);
        }
        let class = payloads.first().copied().or(result.map(|_| PayloadClass::HitAttribute));
        let given = class.map(|_| self.next_argument(site)).transpose()?;
        if !self.is_in_stage(stages, site.name, site.span)? {
            return Ok(self.undefined(result.map_or(Type::Void, |_| Bool.into()), site.span));
        }
        let copy = class.zip(given).map(|(class, given)| {
            let copy = self.payload_like(class, "payload", given)?;
            self.assign(copy, given).map(|_| copy)
        });
        let copy = copy.transpose()?.filter(|_| !payloads.is_empty());
        let payload = copy.and_then(|copy| {
            if let Held::Place(place, _) = copy.held { place.as_var() } else { None }
        });
        let results = self.b.emit(DriverCall { op, operands: operands.into(), payload });
        given.zip(copy).map(|(given, copy)| self.assign(given, copy)).transpose()?;
        Ok(self.answer_term(results, site.span))
    }

    pub(super) fn query_method(
        &mut self,
        site: &mut Site,
        object: Term,
        flags: u32,
    ) -> Checked<Term> {
        let (Some((op, committed)), Held::Place(query, _)) = (query_method(site.name), object.held)
        else {
            return self.no_method(site, object);
        };
        let operands = op.signature().operands;
        let mut operands =
            self.driver_operands(site, &operands[..operands.len().min(3)])?.into_vec();
        if op == QueryOp::Initialize {
            operands[1] = self.b.math_with(Op::Or, operands[1], flags);
            operands.extend(self.ray_argument(site)?);
        }
        let mut parts = self.ask_query(op, query, operands.into(), committed);
        if op == QueryOp::CandidateAabbOpaque {
            parts[0] = self.b.math(Op::Not, &parts);
        }
        Ok(self.ray_answer(site, parts))
    }
}
