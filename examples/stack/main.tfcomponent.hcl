# A network and the services on it. The built-in terraform_data stands in for real resources, so nothing is downloaded.
required_providers {
  terraform = { source = "terraform.io/builtin/terraform" }
}

provider "terraform" "main" {}

variable "cidr" {
  type = string
}

variable "services" {
  description = "The number of replicas of each service."
  type        = map(number)
}

component "network" {
  source    = "./modules/network"
  inputs    = { cidr = var.cidr, subnets = keys(var.services) }
  providers = { terraform = provider.terraform.main }
}

component "service" {
  for_each  = var.services
  source    = "./modules/service"
  inputs    = { subnet = component.network.subnets[each.key], replicas = each.value }
  providers = { terraform = provider.terraform.main }
}

output "addresses" {
  type  = map(list(string))
  value = { for name, service in component.service : name => service.addresses }
}
