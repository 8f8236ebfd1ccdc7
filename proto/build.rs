//! Compiles the protocol, with no need for `protoc`.

use std::path::PathBuf;

use prost::Message;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=arboracle");
    let descriptors = protox::compile(["arboracle/v1/teacher.proto", "arboracle/v1/admin.proto"], ["."])?;
    let out = PathBuf::from(std::env::var("OUT_DIR")?);
    std::fs::write(out.join("descriptors.bin"), descriptors.encode_to_vec())?;
    // With default methods, a new call does not break those who implement a service.
    let mut builder = tonic_prost_build::configure().generate_default_stubs(true);
    builder = builder.extern_path(".arboracle.v1.Forest", "crate::forest::Forest");
    for message in ["BoardRow", "Counts", "Extension", "Team", "TeamToken"] {
        let path = format!(".arboracle.v1.{message}");
        builder = builder.type_attribute(path, "#[derive(serde::Serialize, serde::Deserialize)]");
    }
    // Rows keep their fields of version 0.1.0 unless a contest uses credit or hides a team.
    for (field, is_unused) in [("BoardRow.credit", "Option::is_none"), ("Team.hidden", "std::ops::Not::not")]
    {
        let attribute = format!("#[serde(default, skip_serializing_if = {is_unused:?})]");
        builder = builder.field_attribute(format!(".arboracle.v1.{field}"), attribute);
    }
    builder.compile_fds(descriptors)?;
    Ok(())
}
