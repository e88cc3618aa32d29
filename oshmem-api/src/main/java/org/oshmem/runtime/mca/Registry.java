package org.oshmem.runtime.mca;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.oshmem.mca.Component;
import org.oshmem.mca.Level;
import org.oshmem.mca.McaException;
import org.oshmem.mca.Offer;
import org.oshmem.mca.Param;
import org.oshmem.mca.Settings;

/** The components that are installed and the checked value of every parameter. */
public final class Registry {
    private static final String BASE = "base";

    private final Map<String, Setting> strongest = new LinkedHashMap<>();
    private final Map<String, Parameter> parameters = new LinkedHashMap<>();
    // By identity, because the first use of a record's hashCode would slow down start-up.
    private final IdentityHashMap<Framework<?>, List<? extends Component>> components = new IdentityHashMap<>();
    private final IdentityHashMap<Framework<?>, ComponentList> lists = new IdentityHashMap<>();
    private final List<String> warnings = new ArrayList<>();
    private final List<Rule> rules = new ArrayList<>();
    private final List<Setting> exports = new ArrayList<>();
    private final Set<String> synonyms = new HashSet<>();

    /**
     * Finds the components and reads their parameters.
     *
     * @throws McaException at the first setting that is misspelt or ill-typed
     */
    public static Registry load() {
        return load(Map.of());
    }

    /**
     * Like {@link #load()}, with settings from the program. They count as coming from the command line, and win over
     * those that really do.
     */
    public static Registry load(Map<String, String> given) {
        List<Setting> settings = new ArrayList<>();
        given.forEach((name, value) -> settings.add(
                new Setting(Spelling.canonical(name), value, Setting.Origin.COMMAND_LINE, "ShmemBuilder.param")));
        List<String> warnings = new ArrayList<>();
        return new Registry(Sources.ofThisProcess(settings, warnings::add), warnings, Framework::discover);
    }

    /** Like {@link #load()}, but only with the settings of bootstraps, so it works even if some other is bad. */
    public static Registry loadForBootstraps() {
        try {
            return new Registry(
                    Sources.ofThisProcess(List.of(), _ -> {}).stream()
                            .filter(setting -> setting.name().startsWith(Framework.BOOTSTRAP.name()))
                            .toList(),
                    List.of(),
                    Framework::discover);
        } catch (McaException _) {
            return new Registry(List.of(), List.of(), Framework::discover);
        }
    }

    Registry(
            List<Setting> settings,
            List<String> warningsOfSources,
            Function<Framework<?>, List<? extends Component>> discovery) {
        warnings.addAll(warningsOfSources);
        for (Setting setting : settings) {
            if (setting.name().equals(Setting.EXPORT)) {
                exports.add(setting);
                continue;
            }
            if (setting.name().equals(Rule.PARAMETER)) {
                addRules(setting);
                continue;
            }
            Setting winner = strongest.putIfAbsent(setting.name(), setting);
            if (winner != null
                    && winner.origin() == Setting.Origin.OVERRIDE_FILE
                    && !setting.origin().appliesToEveryJob()
                    && !winner.text().equals(setting.text())) {
                warnings.add(setting.name() + " in " + setting.source() + " is overridden by " + winner.source() + ".");
            }
        }
        strongest.replaceAll((_, setting) -> OpenMpiSettings.translate(setting, warnings::add));
        declare("mca", BASE, BaseParams.OF_MCA);
        declare(
                "shmem",
                BASE,
                List.of(
                        BaseParams.SYMMETRIC_SIZE,
                        BaseParams.RELAY_CHUNK_SIZE,
                        BaseParams.STALL_WARN,
                        BaseParams.TIMEOUT,
                        BaseParams.END_DEADLOCKS,
                        BaseParams.CHECK,
                        BaseParams.STATS,
                        BaseParams.CORES,
                        BaseParams.RACK,
                        BaseParams.PRETEND_NUMA_NODES,
                        BaseParams.PRETEND_RACKS,
                        BaseParams.VERSION,
                        BaseParams.INFO,
                        BaseParams.DEBUG));
        declare("shmem", BASE, ModelParams.ALL);
        for (Framework<?> framework : Framework.ALL) {
            declare(framework, discovery.apply(framework));
        }
        for (Setting setting : strongest.values()) {
            if (!parameters.containsKey(setting.name()) && !synonyms.contains(setting.name())) {
                OpenMpiSettings.checkUnknown(setting, parameters.values()).ifPresent(warnings::add);
            }
        }
        if (!rules.isEmpty()) {
            ImaginedOffers offers = new ImaginedOffers(this);
            RuleCheck check = new RuleCheck(this, offers);
            FutileRules futile = new FutileRules(offers);
            for (int i = 0; i < rules.size(); i++) {
                Rule rule = rules.get(i);
                List<Rule> stronger = rules.subList(0, i);
                check.validate(rule).or(() -> futile.warningFor(rule, stronger)).ifPresent(warnings::add);
            }
        }
    }

    /**
     * Adds the rules of one setting. Unlike other settings, a stronger one does not replace a weaker one: the
     * parameter's value is all the rules, and its source is that of the strongest.
     */
    private void addRules(Setting setting) {
        rules.addAll(Rule.parse(setting));
        if (rules.size() > Rule.MAX_RULES) {
            throw setting.refused("there may be at most " + Rule.MAX_RULES + " rules");
        }
        if (!setting.text().isBlank()) {
            strongest.merge(
                    setting.name(),
                    setting,
                    (first, next) -> new Setting(
                            first.name(), first.text() + "; " + next.text(), first.origin(), first.source()));
        }
    }

    private void declare(Framework<?> framework, List<? extends Component> found) {
        components.put(framework, found);
        Param<String> list = Param.string("", "")
                .level(Level.USER_DETAIL)
                .sameOnAllPes()
                .help("Components to use for " + framework.purpose() + ": a,b for only those, ^a,b for all but those.");
        declare(framework.name(), BASE, framework.name(), list);
        Setting setting = strongest.get(framework.name());
        lists.put(framework, setting == null ? ComponentList.EVERYTHING : checkedList(setting, found));
        if (framework == Framework.SCOLL) {
            declare(framework.name(), BASE, List.of(BaseParams.RULE));
        }
        for (Component component : found) {
            declare(framework.name(), component.name(), component.parameters());
        }
    }

    private ComponentList checkedList(Setting setting, List<? extends Component> found) {
        ComponentList list = ComponentList.parse(setting);
        List<String> installed = found.stream().map(Component::name).toList();
        List<String> kept = new ArrayList<>();
        for (String name : list.names()) {
            String unknown = Spelling.quote(name) + " is not one of " + String.join(", ", installed);
            if (installed.contains(name)) {
                kept.add(name);
            } else if (OpenMpiSettings.hasComponent(setting.name(), name)) {
                if (!list.excludes()) {
                    warnings.add(setting.describe(Spelling.quote(name) + " is ignored: only Open MPI has it"));
                }
            } else if (list.excludes()) {
                warnings.add(setting.describe(unknown + Spelling.suggestion(name, installed)));
            } else {
                throw setting.refused(unknown + Spelling.suggestion(name, installed));
            }
        }
        return kept.isEmpty() ? ComponentList.EVERYTHING : new ComponentList(list.excludes(), kept);
    }

    private void declare(String framework, String component, List<Param<?>> params) {
        for (Param<?> param : params) {
            declare(framework, component, fullName(framework, component, param), param);
        }
    }

    private void declare(String framework, String component, String name, Param<?> param) {
        Setting setting = strongest.get(name);
        for (String synonym : param.synonyms()) {
            synonyms.add(synonym);
            Setting other = strongest.get(synonym);
            if (other != null && (setting == null || other.origin().compareTo(setting.origin()) < 0)) {
                setting = other;
            }
        }
        Object value = param.defaultValue();
        if (setting != null) {
            try {
                value = param.parse(setting.text());
            } catch (IllegalArgumentException e) {
                throw setting.refused(Spelling.quote(setting.text()) + " " + e.getMessage());
            }
        }
        if (parameters.put(name, new Parameter(framework, component, name, param, value, setting)) != null) {
            throw new McaException("The parameter " + name + " is declared twice.");
        }
    }

    private static String fullName(String framework, String component, Param<?> param) {
        return framework + "_" + component + "_" + param.name();
    }

    /** Every parameter, by framework and component. */
    public List<Parameter> parameters() {
        return List.copyOf(parameters.values());
    }

    /** The rules that choose algorithms, strongest first. */
    public List<Rule> rules() {
        return Collections.unmodifiableList(rules);
    }

    /** Parses rules that a tool has built, and throws if one names an algorithm that no component offers. */
    public List<Rule> parseRules(String text, String source) {
        List<Rule> parsed = Rule.parse(new Setting(Rule.PARAMETER, text, Setting.Origin.COMMAND_LINE, source));
        RuleCheck check = new RuleCheck(this, new ImaginedOffers(this));
        parsed.forEach(rule -> check.validate(rule).ifPresent(warning -> {
            throw new McaException(warning);
        }));
        return parsed;
    }

    /** The environment variables that {@code mca_base_env_list} and the files' {@code -x} give a value. */
    public Map<String, String> exportedVariables() {
        List<Setting> all = new ArrayList<>(exports);
        Setting list = parameter("mca", BASE, BaseParams.ENV_LIST).setting();
        if (list != null) {
            String delimiter = settings("mca", BASE).get(BaseParams.ENV_LIST_DELIMITER);
            for (String entry : list.text().split(Pattern.quote(delimiter.isEmpty() ? ";" : delimiter), -1)) {
                all.add(new Setting(Setting.EXPORT, entry.strip(), list.origin(), list.source()));
            }
            all.sort(Comparator.comparing(Setting::origin));
        }
        Map<String, String> variables = new LinkedHashMap<>();
        for (Setting export : all) {
            String[] parts = export.text().split("=", 2);
            if (parts.length == 2 && !parts[0].isEmpty()) { // one without a value is inherited in any case
                variables.putIfAbsent(parts[0], parts[1]);
            }
        }
        return variables;
    }

    /** Returns the problems with settings that the user should know of, but that do not stop the job. */
    public List<String> warnings() {
        return List.copyOf(warnings);
    }

    /** The installed components of a framework, excluded ones too. */
    public <C extends Component> List<C> components(Framework<C> framework) {
        return requireNonNull(components.get(framework)).stream()
                .map(framework.type()::cast)
                .toList();
    }

    /** The values of the {@code shmem_base} parameters. */
    public Settings base() {
        return settings("shmem", BASE);
    }

    /** One of the {@code shmem_base} parameters, with its source. */
    public Parameter baseParameter(Param<?> param) {
        return parameter("shmem", BASE, param);
    }

    /** A component and its answer. */
    public record Answer<T>(String component, Offer<T> offer) {
        @Override
        public String toString() {
            return component + (offer.isDeclined() ? ": " + offer.reason() : ": priority " + offer.priority());
        }
    }

    /** Asks every component that the framework's list allows. The best offer comes first, and refusals last. */
    public <C extends Component, T> List<Answer<T>> query(
            Framework<C> framework, BiFunction<C, Settings, Offer<T>> question) {
        List<Answer<T>> answers = new ArrayList<>();
        for (C component : components(framework)) {
            Offer<T> offer = allows(framework, component)
                    ? question.apply(component, settings(framework, component))
                    : Offer.decline("left out by the " + framework.name() + " list in "
                            + requireNonNull(parameters.get(framework.name())).source());
            answers.add(new Answer<>(component.name(), offer));
        }
        answers.sort(Comparator.comparingInt(answer -> -answer.offer().priority()));
        return answers;
    }

    boolean allows(Framework<?> framework, Component component) {
        return requireNonNull(lists.get(framework)).allows(component.name());
    }

    Settings settings(Framework<?> framework, Component component) {
        return settings(framework.name(), component.name());
    }

    private Settings settings(String framework, String component) {
        return new Settings() {
            @Override
            @SuppressWarnings("unchecked") // parameter() checks that the value was parsed as this type
            public <T> T get(Param<T> param) {
                return (T) parameter(framework, component, param).value();
            }
        };
    }

    private Parameter parameter(String framework, String component, Param<?> param) {
        String name = fullName(framework, component, param);
        Parameter parameter = parameters.get(name);
        if (parameter == null || !parameter.declaration().type().equals(param.type())) {
            throw new McaException(name + " is read but not listed in the component's parameters().");
        }
        return parameter;
    }
}
