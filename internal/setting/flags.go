package setting

// Flags gives the arguments of a command line that sets all which an engine heeds of some settings.
func Flags(s Engine, engine string) (args []string) {
	given, usual := All{Engine: s}, Defaults()
	for _, entry := range Table {
		value, flag := entry.Of(&given), "--"+entry.Name
		if entry.Usage == "" || !entry.HeededBy(engine) || value.String() == entry.Of(&usual).String() {
			continue
		}
		switch value := value.(type) {
		case List:
			for _, item := range *value.field {
				args = append(args, flag, item)
			}
		case Switch:
			args = append(args, flag+"="+value.String())
		default:
			args = append(args, flag, value.String())
		}
	}
	return args
}
