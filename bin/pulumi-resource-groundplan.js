#!/usr/bin/env node
import "../dist/pulumi.js";
