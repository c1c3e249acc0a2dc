//! Requests to the driver: rays, meshes, interlocks, clocks and messages.

use crate::internal::*;
use crate::opcodes;
use crate::writer::string;

instruction!(DriverCall, |e, DriverCall { op, operands, payload }| {
    let (code, needed) = opcodes::driver_call(*op)
        .ok_or_else(|| e.error("Vulkan cannot ask for the samples of the render target"))?;
    needed.into_iter().for_each(|needed| e.out.require(needed));
    let older = opcodes::nv_driver_call(*op).filter(|_| e.survey.has_nv_rays);
    let mut ids = e.driver_operands(operands, op.signature().operands)?;
    let is_task = |&var: &Var| {
        e.program.variable_as::<Payload>(var).is_some_and(|of| of.class == PayloadClass::Task)
    };
    let handed_on = e
        .program
        .globals()
        .iter()
        .copied()
        .find(|var| *op == DriverOp::EmitMeshTasks && is_task(var));
    if let Some(payload) = payload.or(handed_on) {
        let root = e.root(payload)?;
        e.list(root);
        ids.push(if older.is_some() { e.uint(payload.index() as u32) } else { root.id });
    }
    match op {
        DriverOp::SubgroupClock => ids.push(e.uint(MemoryScope::Subgroup.number())),
        DriverOp::DeviceClock => ids.push(e.uint(MemoryScope::Device.number())),
        DriverOp::IsHelper => e.out.extend("SPV_EXT_demote_to_helper_invocation"),
        DriverOp::TerminateInvocation => {
            e.out.extend_before("SPV_KHR_terminate_invocation", Version::CORE_DEMOTION)
        }
        DriverOp::BeginInterlock | DriverOp::EndInterlock
            if !e.header.modes.iter().any(Mode::is_interlock) =>
        {
            return Err(
                e.error("an interlock needs a mode that says which fragments it keeps apart")
            );
        }
        DriverOp::TraceRay => e.require_ray_flags(operands[1]),
        _ => {}
    }
    match op.signature().result {
        Some(_) => return Ok(vec![e.apply(code, &[], &ids)?]),
        // It ends the invocation all the same, but is no terminator of its block.
        None if let Some(older) = older => e.out.effect(older, &ids),
        None if op.ends_invocation() => e.end_invocation(code, &ids)?,
        None => e.out.effect(code, &ids),
    }
    Ok(Vec::new())
});

instruction!(RayQuery, |e, RayQuery { op, query, operands, committed, column }| {
    let (signature, code, chain) = (op.signature(), opcodes::ray_query(*op), e.chain(*query)?);
    let mut ids = e.driver_operands(operands, signature.operands)?;
    ids.insert(0, e.pointer(&chain, None)?.0);
    if signature.is_of_hit {
        ids.push(e.uint((*committed).into()));
    }
    if *op == QueryOp::Initialize {
        e.require_ray_flags(operands[1]);
    }
    let Some(result) = signature.result else {
        e.out.effect(code, &ids);
        return Ok(Vec::new());
    };
    let Some(column) = *column else { return Ok(vec![e.apply(code, &[], &ids)?]) };
    let part = e.numeric(result);
    let whole = if *op == QueryOp::TriangleVertexPositions {
        e.out.require(Capability::RayQueryPositionFetchKHR);
        e.array(part, &Length::Fixed(signature.columns.into()), None)?
    } else {
        e.matrix(Matrix { scalar: result.scalar, columns: signature.columns, rows: result.lanes })
    };
    let whole = e.out.value(code, whole, &ids);
    Ok(vec![e.extract(part, whole, column.into())])
});

instruction!(Print, |e, Print { format, arguments }| {
    const DEBUG_PRINTF: u32 = 1;
    let text = string(format);
    let text = e
        .out
        .intern(Code::String, 0, &text, |out, id| out.strings.push(Code::String, &[id], &text));
    let (void, mut operands) = (e.out.ty(Code::TypeVoid, &[]), e.ids(arguments)?);
    operands.insert(0, text);
    e.out.extend_before("SPV_KHR_non_semantic_info", Version::CORE_DEMOTION);
    e.out.in_set("NonSemantic.DebugPrintf", DEBUG_PRINTF, void, &operands);
    Ok(())
});

impl Emitter<'_> {
    /// The ids of operands, with an acceleration structure in place of its address.
    fn driver_operands(&mut self, operands: &[Value], wanted: &[Option<Numeric>]) -> Result<Ids> {
        let operand = |(&value, wanted): (&Value, &Option<Numeric>)| {
            let id = self.id(value)?;
            if wanted.is_some() || self.program.numeric_of(value).is_none() {
                return Ok(id);
            }
            let ty = nanopass::Visit::visit(self, &AccelerationStructure)?;
            Ok(self.out.value(Code::ConvertUToAccelerationStructureKHR, ty, &[id]))
        };
        operands.iter().zip(wanted).map(operand).collect()
    }

    /// Skipping all triangles or all boxes is a further feature.
    fn require_ray_flags(&mut self, flags: Value) {
        let skips = (spirv::RayFlags::SKIP_TRIANGLES_KHR | spirv::RayFlags::SKIP_AAB_BS_KHR).bits();
        if self.program.literal(flags).is_some_and(|flags| flags.bits() & skips != 0) {
            self.out.require(Capability::RayTraversalPrimitiveCullingKHR);
        }
    }
}
