// A stack of any size that needs no download: a binary tree of components, each of which uses its parent's output.
const HEADER = `required_providers {
  terraform = { source = "terraform.io/builtin/terraform" }
}
provider "terraform" "main" {}
`;

const MODULE = `variable "name" { type = string }
variable "parent" { type = string }
resource "terraform_data" "base" { input = var.parent }
resource "terraform_data" "part" {
  count = 4
  input = "\${var.name}-\${count.index}-\${terraform_data.base.id}"
}
output "id" { value = terraform_data.base.id }
`;

function component(index) {
  const parent = index === 0 ? '"none"' : `component.c${(index - 1) >> 1}.id`;
  return `component "c${index}" {
  source    = "./part"
  inputs    = { name = "c${index}", parent = ${parent} }
  providers = { terraform = provider.terraform.main }
}
`;
}

/** The files, by path, of a stack with this many components of five resources each. */
export function stackFiles(count) {
  const components = Array.from({ length: count }, (_, index) => component(index));
  const output = `output "last" {\n  type  = string\n  value = component.c${count - 1}.id\n}\n`;
  return { "main.tfcomponent.hcl": HEADER + components.join("") + output, "part/main.tf": MODULE };
}
