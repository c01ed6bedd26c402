// Drives a terraform executable through HashiCorp's client library, and prints what the library made of each answer.
//
//	terraform-exec EXECUTABLE FOLDER
package main

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"log"
	"os"

	"github.com/hashicorp/terraform-exec/tfexec"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func main() {
	ctx := context.Background()
	tf := must(tfexec.NewTerraform(os.Args[2], os.Args[1]))
	seen := map[string]any{}
	name := tfexec.Var("name=world")

	check(tf.Init(ctx, tfexec.Upgrade(true)))
	version, providers, err := tf.Version(ctx, true)
	check(err)
	seen["version"] = version.String()
	seen["providers"] = len(providers)
	seen["valid"] = must(tf.Validate(ctx)).Valid
	seen["schemas"] = len(must(tf.ProvidersSchema(ctx)).Schemas)
	seen["formatted"] = must(tf.FormatString(ctx, "a=1\n"))

	seen["changesAtFirst"] = must(tf.Plan(ctx, name, tfexec.Out("saved")))
	actions := map[string]any{}
	for _, change := range must(tf.ShowPlanFile(ctx, "saved")).ResourceChanges {
		actions[change.Address] = change.Change.Actions
	}
	seen["actions"] = actions
	seen["planText"] = must(tf.ShowPlanFileRaw(ctx, "saved"))

	var events bytes.Buffer
	check(tf.ApplyJSON(ctx, &events, tfexec.DirOrPlan("saved")))
	tf.SetStdout(io.Discard)
	seen["events"] = events.String()
	seen["greeting"] = must(tf.Output(ctx))["greeting"].Value
	seen["changesAfterApply"] = must(tf.Plan(ctx, name))
	seen["graph"] = must(tf.Graph(ctx))

	check(tf.Refresh(ctx, name))
	check(tf.Taint(ctx, "null_resource.a"))
	seen["changesAfterTaint"] = must(tf.Plan(ctx, name))
	check(tf.Untaint(ctx, "null_resource.a"))
	check(tf.StateRm(ctx, "random_integer.n"))
	check(tf.Import(ctx, "random_integer.n", "7,1,9", name))
	check(tf.StateMv(ctx, "null_resource.a", "null_resource.b"))
	addresses := []string{}
	for _, resource := range must(tf.Show(ctx)).Values.RootModule.Resources {
		addresses = append(addresses, resource.Address)
	}
	seen["addresses"] = addresses

	check(os.WriteFile("pulled.tfstate", []byte(must(tf.StatePull(ctx))), 0o600))
	check(tf.WorkspaceNew(ctx, "blue"))
	check(tf.StatePush(ctx, "pulled.tfstate"))
	workspaces, current, err := tf.WorkspaceList(ctx)
	check(err)
	seen["workspaces"], seen["workspace"] = workspaces, current
	check(tf.WorkspaceSelect(ctx, "default"))
	check(tf.WorkspaceDelete(ctx, "blue", tfexec.Force(true)))

	check(tf.Destroy(ctx, name))
	seen["emptyAfterDestroy"] = must(tf.Show(ctx)).Values == nil
	check(json.NewEncoder(os.Stdout).Encode(seen))
}
