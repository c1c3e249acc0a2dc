//! DXBC, through `vkd3d-compiler`.

use super::{Judges, output};
use crate::Outcome;
use crate::executor::Module;
use nanoshade_compiler::Compiled;
use nanoshade_reflect::{Dimension, Format, Image, Register, Resource, ResourceKind, Scalar};
use spirv::{Decoration, Op};
use std::collections::HashMap;
use std::process::Command;

/// vkd3d has a raw or a structured buffer, and a counter, as a buffer of such texels.
const WORDS: Image = Image {
    dimension: Dimension::Buffer,
    scalar: Scalar::U32,
    arrayed: false,
    multisampled: false,
    depth: false,
    format: Some(Format::R32ui),
};

fn words(bytes: &[u8]) -> Vec<u32> {
    bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect()
}

fn string(bytes: impl IntoIterator<Item = u8>) -> String {
    bytes.into_iter().take_while(|&byte| byte != 0).map(char::from).collect()
}

pub fn translate(judges: &mut Judges, compiled: Compiled) -> Outcome<Module> {
    let (container, mut interface) = (compiled.bytes(), Module::of(compiled)?.interface);
    let input = judges.file("shader.dxbc", &container)?;
    let mut spirv = words(&output(Command::new("vkd3d-compiler").arg(input), "vkd3d-compiler")?);
    let (set, mut names, mut resources) = (interface.stage as u32, HashMap::new(), Vec::new());
    let mut rest = spirv.get_mut(5..).unwrap_or_default();
    while let Some(instruction) =
        rest.first().copied().and_then(|first| rest.split_off_mut(..(first >> 16).max(1) as usize))
    {
        match (Op::from_u32(instruction[0] & 0xffff), &mut instruction[1..]) {
            (Some(Op::Name), [id, name @ ..]) => {
                drop(names.insert(*id, string(name.iter().flat_map(|word| word.to_le_bytes()))))
            }
            // Each stage has its own registers, and vkd3d puts them all in set 0.
            (Some(Op::Decorate), [_, kind, value]) if *kind == Decoration::DescriptorSet as u32 => {
                *value = set
            }
            (Some(Op::Decorate), &mut [id, kind, binding])
                if kind == Decoration::Binding as u32 =>
            {
                let name = names.get(&id).map_or("", String::as_str);
                let mut resource = resource(name, &interface.resources)
                    .ok_or(format!("the reflection lacks `{name}`"))?;
                (resource.set, resource.binding) = (set, binding);
                resources.push(resource);
            }
            (Some(Op::SpecConstant), [_, id, value])
                if names.get(id).is_some_and(|name| name == "sample_count") =>
            {
                *value = judges.samples
            }
            _ => {}
        }
    }
    let registers = input_registers(&container).ok_or("the container has no input signature")?;
    for input in &mut interface.inputs {
        input.location = input
            .semantic
            .as_ref()
            .and_then(|semantic| registers.get(semantic).copied())
            .filter(|_| input.built_in.is_none());
    }
    interface.resources = resources;
    let spirv = super::conversions::clamp_conversions(&spirv)
        .ok_or("vkd3d-compiler's SPIR-V is damaged")?;
    Ok(Module { spirv, interface })
}

/// What vkd3d's variable of a name such as `cb0_0`, `t3` or `u1_counter` is.
fn resource(name: &str, declared: &[Resource]) -> Option<Resource> {
    let mut letters = name.strip_prefix('c').unwrap_or(name).split('_').next()?.chars();
    let (class, number, is_counter) =
        (letters.next()?, letters.as_str().parse().ok()?, name.ends_with("_counter"));
    let has_it = |of: &&Resource| {
        let holds = |first: &Register| {
            first.class == class
                && (first.number..first.number + of.count.unwrap_or(1)).contains(&number)
        };
        of.is_counter == is_counter && of.registers.iter().any(holds)
    };
    let mut resource = declared.iter().filter(has_it).min_by_key(|of| !of.used)?.clone();
    (resource.count, resource.registers) = (Some(1), vec![Register { class, number }]);
    resource.kind = match (resource.kind, class) {
        (_, 's') => ResourceKind::Sampler,
        (ResourceKind::CombinedImageSampler { image }, _) => ResourceKind::SampledImage { image },
        (ResourceKind::StorageBuffer { .. } | ResourceKind::UniformBuffer { .. }, 't') => {
            ResourceKind::UniformTexelBuffer { image: WORDS }
        }
        (ResourceKind::StorageBuffer { .. }, _) => {
            ResourceKind::StorageTexelBuffer { image: WORDS }
        }
        (kind, _) => kind,
    };
    Some(resource)
}

/// The register of each semantic in the input signature, which is its location to vkd3d.
fn input_registers(container: &[u8]) -> Option<HashMap<String, u32>> {
    let all = words(container);
    let mut starts = all.get(8..8 + *all.get(7)? as usize)?.iter().map(|&start| start as usize);
    let chunk = starts.find_map(|start| container.get(start..)?.strip_prefix(b"ISGN")?.get(4..))?;
    let element = |&[name, index, _, _, register, _]: &[u32; 6]| {
        Some((
            format!(
                "{}{index}",
                string(chunk.get(name as usize..)?.iter().copied()).to_uppercase()
            ),
            register,
        ))
    };
    let table = words(chunk);
    table.get(2..)?.as_chunks().0.iter().take(table[0] as usize).map(element).collect()
}
