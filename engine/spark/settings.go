package spark

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/daftui/daftui/engine/internal/backend"
	"github.com/daftui/daftui/internal/sqlerr"
	"github.com/daftui/daftui/stages/record"
)

const (
	adaptiveSetting   = "spark.sql.adaptive.enabled"
	partitionsSetting = "spark.sql.shuffle.partitions"
	broadcastSetting  = "spark.sql.autoBroadcastJoinThreshold"
	bloomSetting      = "spark.sql.optimizer.runtime.bloomFilter.enabled"
	reportSetting     = "spark.connect.progress.reportInterval"
	zoneSetting       = "spark.sql.session.timeZone"
	versionKey        = record.ExtraSparkVersion
)

type sessionKey struct {
	mode, join     string
	partitions     int
	runtimeFilters bool
	// conf has each NAME=VALUE that the user gave, with NUL between them.
	conf string
}

func keyOf(s backend.Settings) sessionKey {
	return sessionKey{s.Mode, s.Join, s.Partitions, !s.NoRuntimeFilters, strings.Join(s.SparkConf, "\x00")}
}

// settings leaves to the server whatever the user did not choose.
func (k sessionKey) settings() map[string]string {
	settings := map[string]string{
		adaptiveSetting:                     strconv.FormatBool(k.mode != record.ModeStatic),
		reportSetting:                       reportInterval.String(),
		"spark.sql.maxMetadataStringLength": "2000",  // so that a plan gives each scan's whole path
		zoneSetting:                         "UTC",   // as on the local engine
		"spark.sql.variable.substitute":     "false", // which would rewrite ${name}, also inside a string
	}
	if zone := k.chosen()[zoneSetting]; zone != "" {
		settings[zoneSetting] = zone
	}
	if k.partitions > 0 {
		settings[partitionsSetting] = strconv.Itoa(k.partitions)
	}
	if threshold, chosen := map[string]string{"shuffle": "-1", "broadcast": "8g"}[k.join]; chosen {
		settings[broadcastSetting], settings["spark.sql.adaptive.autoBroadcastJoinThreshold"] = threshold, threshold
	}
	if !k.runtimeFilters {
		settings[bloomSetting], settings["spark.sql.optimizer.dynamicPartitionPruning.enabled"] = "false", "false"
	}
	return settings
}

// chosen gives the settings that the user named.
func (k sessionKey) chosen() map[string]string {
	chosen := map[string]string{}
	for assignment := range strings.SplitSeq(k.conf, "\x00") {
		if name, value, found := strings.Cut(assignment, "="); found {
			chosen[name] = value
		}
	}
	return chosen
}

// setChosen sends the user's settings. Spark would take a misspelt name in silence, so it is asked first.
func (s *session) setChosen(ctx context.Context) error {
	chosen, own := s.key.chosen(), s.key.settings()
	if len(chosen) == 0 {
		return nil
	}
	names := slices.Sorted(maps.Keys(chosen))
	for _, name := range names {
		// spark-defaults.conf has a space for the =, and keys in base64 end in =. So the rest may be a secret.
		if end := strings.IndexAny(name, " \t:"); end >= 0 {
			return sqlerr.New("a Spark setting is given as NAME=VALUE, and no = follows %q", name[:end])
		}
	}
	modifiable, err := s.remote.Modifiable(ctx, names...)
	if err != nil {
		return err
	}
	for _, name := range names {
		switch {
		case own[name] != "" && name != zoneSetting:
			return sqlerr.New("daftui sets %s itself", name).
				WithHint("leave it out; --mode, --partitions, --join and --runtime-filters say how Spark plans")
		case modifiable[name] != "true":
			return sqlerr.New("%s is no setting that this Spark lets a query change", name).
				WithHint("check its spelling; memory, cores and credentials are set where the server is started")
		}
	}
	return s.remote.Set(ctx, chosen)
}

// describeSettings takes the version and the settings that shape a plan, and nothing else of Spark's configuration.
func describeSettings(facts map[string]string, join string) record.Settings {
	settings := record.Settings{Join: join, Extra: map[string]string{}}
	if partitions, err := strconv.Atoi(facts[partitionsSetting]); err == nil {
		settings.Partitions = &partitions
	}
	if filters, err := strconv.ParseBool(strings.ToLower(facts[bloomSetting])); err == nil {
		settings.RuntimeFilters = &filters
	}
	for _, key := range []string{versionKey, partitionsSetting, broadcastSetting} {
		if facts[key] != "" {
			settings.Extra[key] = facts[key]
		}
	}
	return settings
}
