// The same faults_thing on terraform-plugin-framework (protocol 6), beside names that Pulumi reserves.
package main

import (
	"context"
	"log"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	settings "github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
)

func main() {
	options := providerserver.ServeOpts{Address: "groundplan.test/test/faults"}
	if err := providerserver.Serve(context.Background(), func() provider.Provider { return faults{} }, options); err != nil {
		log.Fatal(err)
	}
}

type faults struct{}

func (faults) Metadata(context.Context, provider.MetadataRequest, *provider.MetadataResponse)    {}
func (faults) Configure(context.Context, provider.ConfigureRequest, *provider.ConfigureResponse) {}
func (faults) DataSources(context.Context) []func() datasource.DataSource                        { return nil }

func (faults) Schema(_ context.Context, _ provider.SchemaRequest, response *provider.SchemaResponse) {
	text := settings.StringAttribute{Optional: true}
	response.Schema.Attributes = map[string]settings.Attribute{"id": text, "urn": text, "pulumi": text}
}

func (faults) Resources(context.Context) []func() resource.Resource {
	all := []func() resource.Resource{func() resource.Resource { return thing{} }}
	for _, name := range []string{"faults_provider", "faults_pulumi", "faults_3d_model", "faults_key_pair", "faults_keypair"} {
		all = append(all, func() resource.Resource { return reserved{name: name} })
	}
	return all
}

// reserved is there only for its schema.
type reserved struct {
	resource.Resource
	name string
}

func (r reserved) Metadata(_ context.Context, _ resource.MetadataRequest, response *resource.MetadataResponse) {
	response.TypeName = r.name
}

func (reserved) Schema(_ context.Context, _ resource.SchemaRequest, response *resource.SchemaResponse) {
	text := schema.StringAttribute{Optional: true}
	response.Schema.Attributes = attributes{
		"id":       schema.Int64Attribute{Required: true},
		"urn":      text,
		"pulumi":   text,
		"anything": schema.DynamicAttribute{Optional: true},
		"inner":    schema.SingleNestedAttribute{Optional: true, Attributes: attributes{"pulumi": text, "urn": text}},
	}
}
