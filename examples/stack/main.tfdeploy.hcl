deployment "staging" {
  inputs = {
    cidr     = "10.1.0.0/16"
    services = { web = 1 }
  }
}

deployment "production" {
  inputs = {
    cidr     = "10.2.0.0/16"
    services = { api = 1, web = 2 }
  }
}
