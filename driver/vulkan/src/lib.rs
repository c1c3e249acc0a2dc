//! Runs shaders on a Vulkan driver.
