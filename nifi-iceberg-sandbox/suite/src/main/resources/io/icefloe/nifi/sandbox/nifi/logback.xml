<?xml version="1.0" encoding="UTF-8"?>
<!-- Everything goes to the console, which the launcher keeps in one file across restarts. -->
<configuration>
  <appender name="CONSOLE" class="ch.qos.logback.core.ConsoleAppender">
    <encoder>
      <pattern>%date %level [%thread] %logger{40} %msg%n</pattern>
    </encoder>
  </appender>
  <logger name="org.apache.nifi.web.server.RequestLog" level="WARN"/>
  <logger name="org.eclipse.jetty.annotations" level="ERROR"/>
  <logger name="org.springframework" level="WARN"/>
  <root level="INFO">
    <appender-ref ref="CONSOLE"/>
  </root>
</configuration>
