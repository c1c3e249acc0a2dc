//! The runner, on a shader that is assembled by `spirv-as`.

use nanoshade_vulkan::{BufferBinding, BufferKind, Device, Error, validate};
use std::io::Write;
use std::process::{Command, Stdio};

/// `storage = uniform + pushed`, each a block of one word.
const SUM: &str = r#"
    OpCapability Shader
    OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %main "main"
    OpExecutionMode %main LocalSize 1 1 1
    OpDecorate %Read Block
    OpMemberDecorate %Read 0 Offset 0
    OpDecorate %Written BufferBlock
    OpMemberDecorate %Written 0 Offset 0
    OpDecorate %uniform DescriptorSet 2
    OpDecorate %uniform Binding 5
    OpDecorate %storage DescriptorSet 0
    OpDecorate %storage Binding 1
    %void = OpTypeVoid
    %Main = OpTypeFunction %void
    %uint = OpTypeInt 32 0
    %Read = OpTypeStruct %uint
    %Written = OpTypeStruct %uint
    %Uniform = OpTypePointer Uniform %Read
    %Pushed = OpTypePointer PushConstant %Read
    %Storage = OpTypePointer Uniform %Written
    %uniform = OpVariable %Uniform Uniform
    %pushed = OpVariable %Pushed PushConstant
    %storage = OpVariable %Storage Uniform
    %main = OpFunction %void None %Main
    %start = OpLabel
    %1 = OpLoad %Read %uniform
    %2 = OpLoad %Read %pushed
    %3 = OpCompositeExtract %uint %1 0
    %4 = OpCompositeExtract %uint %2 0
    %5 = OpIAdd %uint %3 %4
    %6 = OpCompositeConstruct %Written %5
    OpStore %storage %6
    OpReturn
    OpFunctionEnd
"#;

fn assemble(text: &str) -> Vec<u32> {
    let mut command = Command::new("spirv-as");
    command
        .args(["--target-env", "vulkan1.0", "-o", "-", "-"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped());
    let mut child = command.spawn().expect("cannot run spirv-as; on Debian, install spirv-tools");
    child.stdin.take().unwrap().write_all(text.as_bytes()).unwrap();
    let bytes = child.wait_with_output().unwrap().stdout;
    bytes.as_chunks().0.iter().map(|&word| u32::from_ne_bytes(word)).collect()
}

fn device() -> Device {
    Device::new().unwrap_or_else(|error| panic!("{error}"))
}

fn buffers(uniform: u32) -> [BufferBinding; 2] {
    [
        BufferBinding { set: 2, binding: 5, kind: BufferKind::Uniform, words: vec![uniform] },
        BufferBinding { set: 0, binding: 1, kind: BufferKind::Storage, words: vec![0, 9] },
    ]
}

#[test]
fn threads_share_a_device() {
    let (device, spirv) = (&device(), &assemble(SUM));
    validate(spirv).unwrap_or_else(|error| panic!("{error}"));
    std::thread::scope(|scope| {
        for uniform in 0..4 {
            scope.spawn(move || {
                let mut buffers = buffers(uniform);
                device.dispatch(spirv, &mut buffers, &[100]).unwrap();
                assert_eq!(buffers[1].words, [100 + uniform, 9]);
            });
        }
    });
}

#[test]
fn what_cannot_be_bound_is_refused() {
    let (device, spirv) = (device(), assemble(SUM));
    let refusal = |change: fn(&mut BufferBinding), pushed: &[u32]| {
        let mut buffers = buffers(0);
        change(&mut buffers[0]);
        device.dispatch(&spirv, &mut buffers, pushed).unwrap_err().to_string()
    };
    assert!(refusal(|buffer| buffer.words.clear(), &[]).contains("cannot be empty"));
    assert!(refusal(|buffer| (buffer.set, buffer.binding) = (0, 1), &[]).contains("given twice"));
    assert!(refusal(|buffer| buffer.set = u32::MAX, &[]).contains(" sets"));
    assert!(refusal(|_| {}, &[0; 100_000]).contains("push constants"));
}

#[test]
fn the_validator_says_what_is_wrong() {
    match validate(&assemble(&SUM.replace("OpIAdd", "OpFAdd"))) {
        Err(Error::Invalid(report)) => assert!(report.contains("FAdd"), "{report}"),
        other => panic!("{other:?}"),
    }
}
